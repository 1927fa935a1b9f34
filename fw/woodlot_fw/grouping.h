/* The hits of a search, grouped into boxes as OpenCV groups them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/cascades.h"

/* Forget all hits. */
void grouping_start(void);

/* Say by what float32 a level's windows are scaled, and the size of a window. */
void grouping_level(uint32_t level, uint32_t scale, uint32_t width, uint32_t height);

/* Keep a Hit, and if `joins`, join it to those that are like it. False if there is no room. */
bool grouping_add(uint32_t hit, bool joins);

/* The hits that were kept. */
const uint32_t *grouping_hits(uint32_t *count);

/* Write a box for each set of more than `min_neighbors` hits, unless it lies within a larger
 * set's. Returns their number, which is more than `room` if they did not fit. */
uint32_t grouping_boxes(uint32_t min_neighbors, struct box *boxes, uint32_t room);
