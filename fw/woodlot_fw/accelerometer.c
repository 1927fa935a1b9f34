#include "accelerometer.h"

#include "format/stream.h"
#include "hardware.h"
#include "sensors.h"
#include "soc_config.h"

enum { WRITE = 0x0A, READ = 0x0B };
enum { IDENTITY = 0x00, DATA = 0x0E, SOFT_RESET = 0x1F };
enum { INTMAP1 = 0x2A, FILTER_CTL = 0x2C, POWER_CTL = 0x2D };
enum { RESET_KEY = 0x52, INT_LOW = 0x80, DATA_READY = 0x01 };
enum { RANGE_8G = 0x80, HALF_BW = 0x10, MEASURE = 0x02 };

#define ADXL362 0xF21DADu
/* The data sheet, revision F, asks for 0.5 ms after a reset, and gives valid data after 4 periods. */
#define RESET_CYCLES (SOC_CLOCK_HZ / 500)
#define SETTLING_SAMPLES 4u
/* It lets INT1 linger for 80 us after a read, when it announces no new sample. This is 100. */
#define LINGERING_CYCLES (SOC_CLOCK_HZ / 10000)
/* Nine tenths of the slowest rate's period: the chips' clocks have a deviation of 3%. */
#define SHORTEST_PERIOD_MICROSECONDS 72000u

static struct {
    uint32_t rate, unsettled;
    uint32_t empty_at; /* the last microsecond at which it is known to have had no sample */
    uint32_t deselected_at;
    bool lingering;
} chip;

static bool announces(void) { return REGISTERS[REGISTER_SENSED] & SENSED_ACCELERATION; }

static uint8_t exchange(uint32_t byte) {
    REGISTERS[REGISTER_SPI_SEND] = byte;
    while (REGISTERS[REGISTER_SENSED] & SENSED_SPI_BUSY) {}
    return (uint8_t)REGISTERS[REGISTER_SPI_REPLY];
}

static void transfer(uint32_t command, uint32_t address, uint8_t *bytes, uint32_t length) {
    sensors_switch(SWITCH_SELECT, true);
    exchange(command);
    exchange(address);
    for (; length--; bytes++) *bytes = exchange(command == WRITE ? *bytes : 0);
    chip.lingering = announces();
    chip.deselected_at = REGISTERS[REGISTER_CYCLES];
    sensors_switch(SWITCH_SELECT, false);
}

static void set(uint32_t address, uint8_t value) { transfer(WRITE, address, &value, 1); }

bool accelerometer_start(uint32_t rate) {
    set(SOFT_RESET, RESET_KEY);
    uint32_t start = REGISTERS[REGISTER_CYCLES];
    while (REGISTERS[REGISTER_CYCLES] - start < RESET_CYCLES) {}
    uint32_t identity = 0;
    transfer(READ, IDENTITY, (uint8_t *)&identity, 3);
    if (identity != ADXL362) return false;
    set(INTMAP1, INT_LOW | DATA_READY);
    set(FILTER_CTL, (uint8_t)(RANGE_8G | HALF_BW | rate));
    set(POWER_CTL, MEASURE);
    chip.rate = rate;
    chip.unsettled = SETTLING_SAMPLES;
    return true;
}

void accelerometer_stop(void) { set(POWER_CTL, 0); }

bool accelerometer_has_sample(void) {
    uint32_t now = REGISTERS[REGISTER_MICROSECONDS];
    if (announces())
        return !chip.lingering || REGISTERS[REGISTER_CYCLES] - chip.deselected_at > LINGERING_CYCLES;
    chip.empty_at = now;
    chip.lingering = false;
    return false;
}

bool accelerometer_read(int16_t *axes, uint32_t *fault) {
    /* The chip keeps one sample, and does not tell when it replaces one that nobody read. */
    uint32_t now = REGISTERS[REGISTER_MICROSECONDS];
    if (now - chip.empty_at > SHORTEST_PERIOD_MICROSECONDS >> chip.rate) *fault = FAULT_OVERRUN;
    chip.empty_at = now;
    transfer(READ, DATA, (uint8_t *)axes, ACCELEROMETER_AXES * sizeof *axes);
    if (!chip.unsettled) return true;
    chip.unsettled--;
    return false;
}
