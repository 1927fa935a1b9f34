/* The vision preset's requests: fill the frame, search it, read the hits. All return a Status. */
#pragma once

#include <stdint.h>

#include "link.h"

/* Take up a cascade, given the low 32 bits of its Aperture and its number of features. */
uint32_t detector_adopt(uint32_t aperture, uint32_t features);

uint32_t detector_fill(const struct exchange *exchange);
uint32_t detector_search(struct exchange *exchange);
uint32_t detector_read_hits(struct exchange *exchange);
