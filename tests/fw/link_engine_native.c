/* engine.h for a PC. It infers nothing, but touches all that the hardware would, and traps on a
 * load from outside the image. */
#include "engine.h"
#include "format/nodes.h"
#include "format/registers.h"
#include "store.h"

static volatile uint16_t fed;

/* Every word of every score: damaged trees can add up to anything. */
uint32_t engine_score;

void engine_reset(uint32_t resident, uint32_t nodes_address, bool serial, uint32_t patience) {
    (void)resident, (void)nodes_address, (void)serial, (void)patience;
}

void engine_load(uint32_t section, uint32_t lane, uint32_t address, uint32_t words) {
    uint64_t end = address + (uint64_t)words * NODES_WORD_BYTES;
    if (address < store.address || end > store.address + store.length) __builtin_trap();
    (void)section, (void)lane;
}

void engine_choose(uint32_t schedule, bool scores) { (void)schedule, (void)scores; }

void engine_feed(const uint16_t *codes, uint32_t count) {
    while (count--) fed = *codes++;
}

uint32_t engine_answer(uint8_t *label, uint32_t *scores, uint32_t outputs) {
    *label = 0;
    for (uint32_t word = 0; word < 2 * outputs; word++) scores[word] = engine_score;
    return 0;
}

uint32_t engine_labels(uint8_t *labels, uint32_t count) {
    while (count--) *labels++ = 0;
    return 0;
}

void engine_readings(uint32_t *readings) {
    for (uint32_t word = 0; word < REGISTERS_READING_WORDS; word++) readings[word] = 0;
}

uint32_t engine_fed(void) { return 0; }
uint32_t engine_settle(void) { return 0; }
uint32_t engine_clock(void) { return 0; }
