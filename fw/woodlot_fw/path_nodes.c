/* Path-node regression: the engine finds each tree's leaf, and this bisects the path above it. */
#include "format/nodes.h"
#include "method.h"
#include "model.h"

struct record {
    struct path_node node;
    struct span spans[];
};

static struct record *const probed = (struct record *)workspace.method.row;

static uint32_t record_bytes(void) { return sizeof *probed + model.columns * sizeof(struct span); }

/* Read a node into `probed`, and say whether it stops the sample. */
OFTEN static bool stops(const struct path_plan *plan, uint32_t number, const uint16_t *codes) {
    uint32_t nodes = sizeof *plan + plan->passes * sizeof(struct group), bytes = record_bytes();
    if (!method_require(number < plan->nodes) || !method_read(nodes + number * bytes, probed, bytes))
        return false;
    uint32_t wanted = plan->k;
    const struct span *span = probed->spans;
    for (const uint16_t *end = codes + model.columns; wanted && codes < end; codes++, span++)
        wanted -= (*codes < span->low) | (*codes > span->high);
    return !wanted;
}

static struct path_node stopping_node(const struct path_plan *plan, uint32_t number,
                                      const uint16_t *codes) {
    bool stopped = stops(plan, number, codes);
    struct path_node node = probed->node;
    /* Ancestors with numbers below `first` are known to let the sample through. */
    for (uint32_t first = 0; stopped && first <= node.parent && node.parent < number;) {
        uint32_t above = node.leap >= first ? node.leap : node.parent;
        if (!method_require(above < number)) break;
        if (stops(plan, above, codes)) number = above, node = probed->node;
        else first = above + 1;
    }
    return node;
}

/* The quotient fits 32 bits, so this is far smaller than the library's 64-bit division. */
static uint32_t divide(uint64_t total, uint32_t weight) {
    uint32_t quotient = 0;
    uint64_t step = (uint64_t)weight << 31;
    for (uint32_t bit = 1u << 31; bit; bit >>= 1, step >>= 1)
        if (total >= step) total -= step, quotient |= bit;
    return quotient;
}

void path_nodes(const uint16_t *codes, int64_t *scores) {
    struct path_plan plan;
    if (!method_read(0, &plan, sizeof plan) ||
        !method_require(model.columns == model.header.inputs &&
                        record_bytes() <= sizeof workspace.method.row))
        return;

    uint64_t total = 0;
    uint32_t weight = 0, leaves[2 * NODES_MAX_OUTPUTS];
    for (uint32_t pass = 0; pass < plan.passes; pass++) {
        uint32_t trees = method_pass(sizeof plan + pass * sizeof(struct group), codes, leaves);
        if (!method_require(trees <= model.sums)) return;
        for (uint32_t tree = 0; tree < trees; tree++) {
            struct path_node node = stopping_node(&plan, leaves[tree], codes);
            total += (uint64_t)node.value * node.weight;
            weight += node.weight;
        }
    }
    scores[0] = divide(total + weight / 2, weight);
}
