/* flash_port.h for a PC: it moves the chip model's pins cycle by cycle, as the controller does. */
#include <stdbool.h>

#include "flash_port.h"
#include "format/flash.h"

#define FIELD(name) (settings >> FLASH_SETTINGS_##name##_SHIFT & FLASH_SETTINGS_##name##_MASK)
#define CYCLES(name) (FIELD(name) ? FIELD(name) : 8)
#define SCK 0x100u
#define CS_N 0x200u
#define ONE_LINE(bit) (0xDCu | (bit))
#define FOUR_LINES(nibble) (0xF0u | (nibble))
#define HISTORY 256u

/* Mirrored by Port in native_flash.py. */
struct {
    void *chip;
    uint8_t (*tick)(void *chip, uint32_t pins);
    uint64_t cycles;
    uint32_t cycles_per_microsecond;
    /* Long bursts with a flash clock of fewer cycles than this get a wrong bit now and then. */
    uint32_t noisy_below;
} port;

static uint32_t settings;
static bool primed;
static uint8_t seen[HISTORY];

static void hold(uint32_t pins, uint32_t cycles) {
    while (cycles--) seen[++port.cycles % HISTORY] = port.tick(port.chip, pins);
}

/* Returns the cycle in which this beat's sample is due. */
static uint64_t beat(uint32_t lines) {
    uint64_t due = port.cycles + CYCLES(SAMPLE);
    hold(lines, CYCLES(LOW));
    hold(lines | SCK, CYCLES(HIGH));
    return due;
}

static uint8_t exchange(uint8_t byte, bool quad) {
    uint64_t due[8];
    uint32_t beats = quad ? 2 : 8, lines = 0, reply = 0;
    for (uint32_t i = 0; i < beats; i++) {
        lines = quad ? 0 : ONE_LINE(byte >> (7 - i) & 1);
        due[i] = beat(lines);
    }
    while (port.cycles < due[beats - 1]) hold(lines, 1);
    for (uint32_t i = 0; i < beats; i++) {
        uint8_t sample = seen[due[i] % HISTORY];
        reply = quad ? reply << 4 | sample : reply << 1 | (sample >> 1 & 1);
    }
    return (uint8_t)reply;
}

static void leave_continuous_mode(void) {
    for (int i = 0; i < 8; i++) beat(FOUR_LINES(0xF));
    flash_port_deselect();
    primed = false;
}

static bool begin_burst(uint32_t address) {
    bool quad = FIELD(MODE) != READ_MODE_SINGLE, stay = FIELD(MODE) == READ_MODE_CONTINUOUS;
    if (primed && !stay) leave_continuous_mode();
    if (!primed) exchange(quad ? 0xEB : 0x03, false);
    if (quad) {
        uint32_t header = address << 8 | (stay ? 0xA5 : 0xFF);
        for (int shift = 28; shift >= 0; shift -= 4) beat(FOUR_LINES(header >> shift & 15));
        for (uint32_t i = 0; i < FIELD(DUMMY); i++) beat(0);
    } else {
        for (int shift = 16; shift >= 0; shift -= 8) exchange((uint8_t)(address >> shift), false);
    }
    primed = stay;
    return quad;
}

void port_reset(void) {
    settings = FLASH_SAFEST_SETTINGS;
    for (int i = 0; i < 8; i++) beat(CS_N);
    flash_port_deselect();
    leave_continuous_mode();
}

void flash_port_configure(uint32_t wanted) { settings = wanted; }

uint8_t flash_port_exchange(uint8_t byte) {
    if (primed) leave_continuous_mode();
    return exchange(byte, false);
}

void flash_port_deselect(void) { hold(CS_N, 6); }

void flash_port_read(uint32_t address, void *into, uint32_t length) {
    bool quad = begin_burst(address);
    for (uint32_t i = 0; i < length; i++) ((uint8_t *)into)[i] = exchange(0, quad);
    flash_port_deselect();
}

void flash_port_prefetch(uint32_t address, void *into, uint32_t length) {
    if (length) flash_port_read(address, into, length);
}

void flash_port_await(void) {}

uint32_t flash_port_crc(uint32_t address, uint32_t length) {
    bool quad = begin_burst(address), noisy = CYCLES(LOW) + CYCLES(HIGH) < port.noisy_below;
    uint32_t crc = ~0u;
    for (uint32_t i = 0; i < length; i++) {
        crc ^= exchange(0, quad);
        if (noisy && i > 256 && port.cycles % 101 == 0) crc ^= 1;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
    }
    flash_port_deselect();
    return ~crc;
}

uint32_t flash_port_microseconds(void) {
    hold(CS_N, 1);
    return (uint32_t)(port.cycles / port.cycles_per_microsecond);
}
