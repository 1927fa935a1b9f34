/* engine.h for a PC. It infers nothing, but touches all that the hardware would, and traps on a
 * load from outside the image. */
#include "engine.h"
#include "format/cascades.h"
#include "format/nodes.h"
#include "format/registers.h"
#include "store.h"

/* Every word of every score: damaged trees can add up to anything. */
uint32_t engine_score;
/* The latest codes, as a ring, and how many there have been. */
uint16_t engine_codes[NODES_MAX_COLUMNS];
uint32_t engine_code_count;
/* As a detector: how many hits each search has, how far they scatter, how many in a row are the
 * same window, and the Ending. */
uint32_t engine_hits, engine_scatter, engine_copies, engine_ending;

static const uint16_t *latest_feed;
static uint32_t latest_count, hits_left, noise;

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
    latest_feed = codes, latest_count = count, hits_left = engine_hits;
    while (count--) engine_codes[engine_code_count++ % NODES_MAX_COLUMNS] = *codes++;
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

static uint32_t any_below(uint32_t limit) {
    noise = noise * 1664525u + 1013904223u;
    return (noise >> 8) % limit;
}

/* The hits are windows that the jobs ask for. The last job is the one that finishes. */
bool engine_take_score(uint32_t *hit, uint32_t *ending) {
    uint32_t job_codes = sizeof(struct job) / sizeof *latest_feed;
    uint32_t searches = latest_count / job_codes - 1;
    *hit = 0, *ending = hits_left && searches ? 0 : engine_ending;
    if (*ending) return true;
    noise = (hits_left - 1) / engine_copies * 2654435761u + engine_hits;
    struct job job;
    __builtin_memcpy(&job, latest_feed + any_below(searches) * job_codes, sizeof job);
    uint32_t x = any_below(engine_scatter) % job.columns, row = any_below(engine_scatter) % job.rows;
    *hit = x << HIT_X_SHIFT | row * job.step << HIT_Y_SHIFT | (uint32_t)job.level << HIT_LEVEL_SHIFT;
    hits_left--;
    return true;
}

bool engine_is_busy(void) { return false; }
uint32_t engine_fed(void) { return 0; }
uint32_t engine_settle(void) { return 0; }
uint32_t engine_clock(void) { return 0; }
