/* Readings become the engine's codes: the twin of woodlot/features/scaling.py for whole numbers.
 *
 * Averaging a gesture into its frames takes this CPU milliseconds, so it is done ahead: as soon as
 * a cut is planned, and as far as its frames have come. */
#pragma once

#include <stdint.h>

#include "cutter.h"

/* Read SECTION_SCALING at a flash address, for `inputs` codes and cuts of at most `longest` frames.
 * Returns the readings in a frame, or zero if the section does not suit. */
uint32_t input_stage_open(uint32_t address, uint32_t length, uint32_t inputs, uint32_t longest);

/* Number frames from zero again. */
void input_stage_start(void);

void input_stage_push(const int16_t *frame);

/* Work on a cut, which must begin within the last `longest + 1` frames if it is a new one.
 * The result is its codes, which are whole once its last frame has been pushed. */
const uint16_t *input_stage_average(struct cut cut);
