/* The LEDs and the display. */
#pragma once

#include <stdint.h>

/* The Lamps that tell of the firmware and the model. */
void panel_status(uint32_t lamps);

/* What the stream has to say: eight glyphs, the leftmost lowest, and more Lamps. */
void panel_say(uint64_t glyphs, uint32_t lamps);
