/* The board on its own: from a sensor's frames to gestures on the display, the LEDs and the link. */
#pragma once

#include "link.h"

/* Follow any change of model, and deal with a frame if there is one. */
void listener_poll(void);

/* COMMAND_LISTEN and COMMAND_FRAMES. Each returns a Status. */
uint32_t listener_watch(const struct exchange *exchange);
uint32_t listener_take_frames(const struct exchange *exchange);
