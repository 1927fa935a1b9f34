/* The sensors, one at a time, behind one way of giving frames. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct frame {
    const int16_t *values;
    uint32_t readings; /* zero if there is only a fault */
    uint32_t fault;
};

bool sensors_has(uint32_t sensor);

/* Stop the sensor that runs, and start this one. */
void sensors_start(uint32_t sensor, uint32_t rate);

/* Returns whether there is a frame or a fault. It stays in place until sensors_done. */
bool sensors_poll(struct frame *frame);

/* A frame has been dealt with, whether it came from sensors_poll or over the link. */
void sensors_done(void);

/* The ULTRASOUND_COARSE_CELLS of the latest frame. */
void sensors_map(uint8_t *cells);

void sensors_switch(uint32_t switches, bool on);
