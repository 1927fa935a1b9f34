/* The ADXL362, at its range of 8 g. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ACCELEROMETER_AXES 3u

/* Reset it and begin to measure, which takes 2 ms. Returns whether it answered to its name. */
bool accelerometer_start(uint32_t rate);

void accelerometer_stop(void);

bool accelerometer_has_sample(void);

/* Take that sample, and set `fault` if one before it may have been missed. Returns false while the
 * filter settles. */
bool accelerometer_read(int16_t *axes, uint32_t *fault);
