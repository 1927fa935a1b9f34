/* Feed the engine from float32 features, ranked against the model's tables in flash. */
#pragma once

#include <stdint.h>

/* Call before a batch. Returns the features in a row, or zero if the model has no ranks. */
uint32_t raw_features_open(void);

/* Rank and feed one row, given as the floats' bits. Returns a Status. */
uint32_t raw_features_feed(const uint32_t *row);
