#include "sensors.h"

#include "accelerometer.h"
#include "format/stream.h"
#include "format/ultrasound.h"
#include "hardware.h"
#include "soc_config.h"

static struct {
    uint32_t sensor, rate, switches;
    uint32_t heard;   /* when the last frame or fault was */
    uint32_t pending; /* a fault found while starting */
    uint32_t readings;
    int16_t values[STREAM_MAX_READINGS];
} running;

static uint32_t now(void) { return REGISTERS[REGISTER_MICROSECONDS]; }

void sensors_switch(uint32_t switches, bool on) {
    running.switches = on ? running.switches | switches : running.switches & ~switches;
    REGISTERS[REGISTER_SWITCHES] = running.switches;
}

bool sensors_has(uint32_t sensor) {
    if (sensor == SENSOR_ACCELEROMETER) return SOC_ACCELEROMETER;
    return sensor == SENSOR_ULTRASOUND ? SOC_ULTRASOUND : sensor <= SENSOR_PORT;
}

void sensors_start(uint32_t sensor, uint32_t rate) {
    if (running.switches & SWITCH_ACCELEROMETER) accelerometer_stop();
    sensors_switch(UINT32_MAX, false);
    running.sensor = sensor;
    running.rate = rate;
    running.readings = 0;
    running.pending = sensors_has(sensor) ? FAULT_NONE : FAULT_ABSENT;
    if (running.pending) {
        sensors_switch(SWITCH_AT_WORK, true);
    } else if (sensor == SENSOR_ACCELEROMETER) {
        sensors_switch(SWITCH_AT_WORK, true);
        if (accelerometer_start(rate)) sensors_switch(SWITCH_ACCELEROMETER, true);
        else running.pending = FAULT_ABSENT;
    } else if (sensor == SENSOR_ULTRASOUND) {
        sensors_switch(SWITCH_AT_WORK | SWITCH_ULTRASOUND, true);
    } else if (sensor == SENSOR_PORT) {
        sensors_switch(SWITCH_PORT, true);
    }
    running.heard = now();
}

void sensors_done(void) {
    running.heard = now();
    sensors_switch(SWITCH_AT_WORK, false);
}

static uint32_t echo_fault(uint32_t health) {
    if (health >> ECHO_HEALTH_ABSENT_SHIFT & ECHO_HEALTH_ABSENT_MASK) return FAULT_ABSENT;
    if (health >> ECHO_HEALTH_CLIPPING_SHIFT & ECHO_HEALTH_CLIPPING_MASK) return FAULT_CLIPPING;
    if (health >> ECHO_HEALTH_STUCK_SHIFT & ECHO_HEALTH_STUCK_MASK) return FAULT_STUCK;
    return health ? FAULT_OVERRUN : FAULT_NONE;
}

/* Take the readings that are there. A frame may come in several goes. */
static bool gather(struct frame *frame) {
    if (running.sensor == SENSOR_ULTRASOUND) frame->fault = echo_fault(REGISTERS[REGISTER_ECHO_HEALTH]);
    for (uint32_t reading; (reading = REGISTERS[REGISTER_READING]) & POPPED_VALID;) {
        if (running.readings == STREAM_MAX_READINGS) {
            running.readings = 0;
            frame->fault = FAULT_MISSHAPEN;
            return true;
        }
        running.values[running.readings++] = (int16_t)reading;
        if (reading & POPPED_LAST) {
            frame->readings = running.readings;
            running.readings = 0;
            return true;
        }
    }
    return false;
}

bool sensors_poll(struct frame *frame) {
    *frame = (struct frame){running.values, 0, running.pending};
    running.pending = FAULT_NONE;
    if (frame->fault) return true;
    if (REGISTERS[REGISTER_SENSED] & SENSED_READING) {
        sensors_switch(SWITCH_AT_WORK, true);
        return gather(frame);
    }
    if (running.sensor == SENSOR_ACCELEROMETER && accelerometer_has_sample()) {
        sensors_switch(SWITCH_AT_WORK, true);
        if (accelerometer_read(running.values, &frame->fault)) frame->readings = ACCELEROMETER_AXES;
        else sensors_done();
        return frame->readings != 0;
    }
    if (now() - running.heard <= STREAM_SILENCE_MICROSECONDS) return false;
    sensors_switch(SWITCH_AT_WORK, true);
    frame->fault = FAULT_ABSENT;
    if (running.sensor == SENSOR_ACCELEROMETER) {
        /* A chip that answers to its name but gives no samples is stuck, and a reset may cure it. */
        sensors_start(running.sensor, running.rate);
        if (!running.pending) frame->fault = FAULT_STUCK;
    }
    return true;
}

void sensors_map(uint8_t *cells) {
    for (uint32_t cell = 0; cell < ULTRASOUND_COARSE_CELLS; cell++) {
        REGISTERS[REGISTER_MAP_ADDRESS] = cell;
        cells[cell] = (uint8_t)REGISTERS[REGISTER_MAP_LEVEL];
    }
}
