/* The ADXL362, at its range of 8 g. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ACCELEROMETER_AXES 3u

/* Reset it and begin to measure, which takes 2 ms. Returns whether it answered to its name. */
bool accelerometer_start(uint32_t rate);

void accelerometer_stop(void);

/* Take the sample that SENSED_ACCELERATION announces. Returns false while the filter settles. */
bool accelerometer_read(int16_t *axes);
