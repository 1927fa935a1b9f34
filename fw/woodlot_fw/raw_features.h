/* Feed the engine from float32 features, ranked against the model's tables. */
#pragma once

#include <stdint.h>

/* Call before a batch. Gives the number of features in a row. Returns a Status. */
uint32_t raw_features_open(uint32_t *features);

/* Rank and feed one row, given as the floats' bits. Returns a Status. */
uint32_t raw_features_feed(const uint32_t *row);
