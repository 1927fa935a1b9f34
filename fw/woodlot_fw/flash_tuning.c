#include "flash_tuning.h"

#include "flash.h"
#include "flash_port.h"
#include "format/flash.h"
#include "format/image.h"
#include "hints.h"

#define FASTEST_PERIOD 2u
#define SLOWEST_PERIOD 16u
#define LATEST_SAMPLE 8u

/* The pattern is part of the image's header. A chip without continuous mode takes its address for
 * an opcode, and this offset makes that 09, 49, 89 or C9, which are not commands. */
#define PATTERN_OFFSET 0x10u
#define PATTERN_BYTES 128u
_Static_assert(PATTERN_OFFSET + PATTERN_BYTES <= sizeof(struct header), "the pattern is too long");

#define FIELD(name, value) ((value) & FLASH_SETTINGS_##name##_MASK) << FLASH_SETTINGS_##name##_SHIFT

/* Its CRC is known from a read at the safest settings. */
struct pattern {
    uint32_t address, crc;
};

static void configure(uint32_t mode, uint32_t period, uint32_t sample) {
    /* An odd cycle goes to the high phase, which is what holds the lines for a late SCK. */
    flash_configure(FIELD(HIGH, period - period / 2) | FIELD(LOW, period / 2) |
                    FIELD(SAMPLE, sample) | FIELD(DUMMY, flash.dummy) | FIELD(MODE, mode));
}

static bool reads_right(struct pattern pattern) {
    /* Twice, because only the second burst leaves its opcode out. */
    return flash_port_crc(pattern.address, PATTERN_BYTES) == pattern.crc &&
           flash_port_crc(pattern.address, PATTERN_BYTES) == pattern.crc;
}

/* Settle on the earliest sample that has a good one on either side. Up to the edge that next lowers
 * SCK the later one need not be tried: the data cannot change before that edge. */
static bool find_sample(struct pattern pattern, uint32_t mode, uint32_t period) {
    uint32_t good = 0;
    for (uint32_t sample = 1; sample <= LATEST_SAMPLE; sample++) {
        configure(mode, period, sample);
        good = reads_right(pattern) ? good + 1 : 0;
        if (good == 2 && sample <= period) return true;
        if (good == 3) {
            configure(mode, period, sample - 1);
            return true;
        }
    }
    return false;
}

static uint32_t checksum_of(uint32_t address, uint32_t length) {
    return flash_port_crc(address + IMAGE_CHECKED_FROM, length - IMAGE_CHECKED_FROM);
}

SELDOM bool flash_tune(uint32_t address, uint32_t length, uint32_t checksum) {
    flash_configure(FLASH_SAFEST_SETTINGS);
    struct pattern pattern = {.address = address + PATTERN_OFFSET};
    pattern.crc = flash_port_crc(pattern.address, PATTERN_BYTES);

    uint32_t fastest = flash.period < FASTEST_PERIOD ? FASTEST_PERIOD : flash.period;
    uint32_t before = checksum;
    for (int quad = flash.dummy != 0; quad >= 0; quad--) {
        for (uint32_t period = fastest; period <= SLOWEST_PERIOD; period += (period + 1) / 2) {
            bool found = quad ? find_sample(pattern, READ_MODE_CONTINUOUS, period) ||
                                    find_sample(pattern, READ_MODE_QUAD, period)
                              : find_sample(pattern, READ_MODE_SINGLE, period);
            if (!found) continue;
            uint32_t read = checksum_of(address, length);
            if (read == checksum) return true;
            /* The same wrong answer at two speeds is no misreading. */
            if (read == before) return false;
            before = read;
        }
    }
    flash_configure(FLASH_SAFEST_SETTINGS);
    return checksum_of(address, length) == checksum;
}
