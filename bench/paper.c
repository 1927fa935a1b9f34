/* The paper's recogniser, in software on the SoC's CPU. It stands in for main.c: see paper.py. */
#include "flash.h"
#include "flash_port.h"
#include "format/link.h"
#include "frames.h"
#include "hardware.h"
#include "soc_config.h"
#include "store.h"

extern uint32_t zeroed_start[], zeroed_end[];

enum { CLASSES = 8, TREES = 50, PAGE = 256 };
/* No class can be dropped before this many rounds. Later trees lie four a class in each block. */
enum { FIRST_ROUNDS = TREES / 2 + 1, ROUNDS_PER_BLOCK = 4 };
enum { MOST_FEATURES = 3072, MOST_PAGES = 48 };

struct plain_node {
    uint16_t index, feature, threshold, left, right, leaf;
};

struct compact_node {
    uint32_t threshold : 16, feature : 12, leaf : 4;
    uint32_t left : 11, right : 11, index : 10;
};

struct job {
    uint32_t blocks, block_bytes, features, feature_bytes, compact, bounded;
};

struct outcome {
    uint32_t label, trees, pages, flash_cycles, tree_cycles;
};

static const struct job *job;
static struct outcome outcome;
static uint16_t features[MOST_FEATURES];
static uint32_t features_of;
static uint32_t pages[MOST_PAGES * PAGE / 4];
static uint8_t page_counts[PAGE];
static uint32_t counts_of;

static uint32_t now(void) { return REGISTERS[REGISTER_CYCLES]; }

#define WALK(nodes)                                                                              \
    for (uint32_t at = 0;;) {                                                                    \
        if (nodes[at].leaf) return nodes[at].leaf >> 1;                                          \
        at = features[nodes[at].feature] <= nodes[at].threshold ? nodes[at].left : nodes[at].right; \
    }

static uint32_t walk_plain(const struct plain_node *nodes) { WALK(nodes) }
static uint32_t walk_compact(const struct compact_node *nodes) { WALK(nodes) }

static void read_pages(uint32_t address, void *into, uint32_t count) {
    flash_port_read(address, into, count * PAGE);
    outcome.pages += count;
}

static uint32_t vote(uint32_t class, uint32_t tree) {
    /* The paper's times leave alignment out, so fetching the aligned features is not timed. */
    if (features_of != class)
        flash_port_read(job->features + class * job->feature_bytes, features, job->feature_bytes);
    features_of = class;

    uint32_t started = now(), block = class, place = tree;
    if (tree >= FIRST_ROUNDS) {
        block = CLASSES + (tree - FIRST_ROUNDS) / ROUNDS_PER_BLOCK;
        place = class * ROUNDS_PER_BLOCK + (tree - FIRST_ROUNDS) % ROUNDS_PER_BLOCK;
    }
    uint32_t address = job->blocks + block * job->block_bytes;
    if (counts_of != block) read_pages(address, page_counts, 1);
    counts_of = block;
    for (uint32_t earlier = 0; earlier < place; earlier++) address += page_counts[earlier] * PAGE;
    read_pages(address + PAGE, pages, page_counts[place]);

    uint32_t read = now();
    uint32_t yes = job->compact ? walk_compact((void *)pages) : walk_plain((void *)pages);
    outcome.tree_cycles += now() - read;
    outcome.flash_cycles += read - started;
    outcome.trees++;
    return yes;
}

static void recognise(void) {
    uint32_t votes[CLASSES] = {0};
    for (uint32_t class = 0; class < CLASSES; class++)
        for (uint32_t tree = 0; tree < FIRST_ROUNDS; tree++) votes[class] += vote(class, tree);

    for (uint32_t round = FIRST_ROUNDS;;) {
        uint32_t best = 0, contenders = 0, left = TREES - round;
        for (uint32_t class = 1; class < CLASSES; class++)
            if (votes[class] > votes[best]) best = class;
        uint32_t bar = job->bounded ? votes[best] : 0;
        for (uint32_t class = 0; class < CLASSES; class++) contenders += votes[class] + left >= bar;
        outcome.label = best;
        if (contenders == 1 || !left) return;

        uint32_t step = job->bounded ? 1 : ROUNDS_PER_BLOCK;
        for (uint32_t class = 0; class < CLASSES; class++) {
            if (votes[class] + left < bar) continue;
            for (uint32_t tree = round; tree < round + step; tree++) votes[class] += vote(class, tree);
        }
        round += step;
    }
}

static uint32_t serve(const struct request *request, struct reply *reply) {
    job = (const void *)(request + 1);
    outcome = (struct outcome){0};
    features_of = counts_of = UINT32_MAX;
    recognise();
    *reply = (struct reply){request->sequence, request->command | LINK_REPLIED, STATUS_OK};
    *(struct outcome *)(reply + 1) = outcome;
    return sizeof *reply + sizeof outcome;
}

__attribute__((used)) _Noreturn void run_firmware(void) {
    REGISTERS[REGISTER_LAMPS] = LAMP_WORKING;
    for (uint32_t *word = zeroed_start; word < zeroed_end; word++) *word = 0;
    frames_start();
    flash_start(SOC_MODEL_START, SOC_MODEL_END, SOC_CLOCK_HZ, SOC_FLASH_HZ);
    store_open(); /* which tunes the reads on woodlot's image, to their full speed */
    for (;;) {
        REGISTERS[REGISTER_LAMPS] = 0;
        while (!(REGISTERS[REGISTER_ACTIVITY] & ACTIVITY_RECEIVED)) {}
        REGISTERS[REGISTER_LAMPS] = LAMP_WORKING;
        struct message request = frames_request();
        frames_reply(serve((const void *)request.bytes, frames_reply_buffer()));
    }
}

__attribute__((naked, used, section(".reset"))) void reset(void) {
    __asm__("la sp, stack_end\n"
            "j run_firmware");
}
