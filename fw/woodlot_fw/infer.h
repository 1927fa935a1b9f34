/* COMMAND_INFER: run a batch of samples through the engine. */
#pragma once

#include "link.h"

/* Returns a Status. */
uint32_t infer(struct exchange *exchange);
