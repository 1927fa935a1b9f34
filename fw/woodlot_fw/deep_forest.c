/* The deep forest: each forest is a pass, whose probabilities become columns of later ones. */
#include "format/nodes.h"
#include "logits.h"
#include "method.h"
#include "model.h"

#define POWERS_OFFSET sizeof(struct deep_plan)
#define WHOLE (1u << METHODS_SHARE_BITS)
#define LEVEL (WHOLE / METHODS_LEVELS)

static uint16_t *const row = workspace.method.row;

static uint32_t level_of(uint32_t share) { return (share + LEVEL / 2) / LEVEL; }

/* The code of a level less `earlier`, which is the sum of `count` levels. */
static uint16_t level_code(uint32_t level, uint32_t earlier, uint32_t count) {
    uint32_t scaled = (level - earlier + METHODS_LEVELS * count) * METHODS_TOP_CODE / METHODS_LEVELS;
    return (uint16_t)(count ? scaled / (count + 1) : scaled);
}

OFTEN static bool ask_forest(uint32_t offset, uint32_t *shares) {
    uint32_t trees = method_pass(offset, row, shares);
    for (uint32_t *share = shares, *end = shares + model.sums; trees && share < end; share++)
        if (*share) *share /= trees;
    return trees;
}

/* The softmax of a layer's regression. Moves `offset` past its weights. */
static bool ask_regression(const struct layer *layer, uint32_t *offset, uint32_t *shares) {
    if (!method_require(layer->columns <= model.columns && layer->shift < 32)) return false;
    uint32_t length = model.sums * logits_record_bytes(layer->columns);
    uint32_t address = method_locate(*offset, length);
    if (!address) return false;
    *offset += length;
    logits_compute(address, row, layer->columns, model.sums, shares);
    int32_t highest = INT32_MIN;
    for (uint32_t output = 0; output < model.sums; output++)
        if ((int32_t)shares[output] > highest) highest = (int32_t)shares[output];
    uint32_t total = 0;
    for (uint32_t output = 0; output < model.sums; output++) {
        uint32_t exponent = ((uint32_t)highest - shares[output]) >> layer->shift;
        uint16_t pair[2] = {0, 0};
        if (exponent >> 8 < METHOD_POWER_STEPS)
            method_read(POWERS_OFFSET + (exponent >> 8) * sizeof *pair, pair, sizeof pair);
        total += shares[output] = method_power(pair, exponent);
    }
    if (!method_require(total)) return false;
    for (uint32_t output = 0; output < model.sums; output++)
        shares[output] = shares[output] * WHOLE / total;
    return true;
}

/* Write a scan's codes from `next` on, but not past `end`. Returns where they end, or null. */
OFTEN OUT_OF_LINE static uint16_t *run_scan(uint32_t *offset, const uint16_t *codes, uint16_t *next,
                                            const uint16_t *end, uint32_t *shares) {
    struct scan scan;
    uint32_t forests = *offset, inputs = model.header.inputs;
    if (!method_read(forests, &scan, sizeof scan) || !method_require(scan.size <= inputs)) return 0;
    *offset += sizeof scan;
    for (uint32_t position = 0; position < scan.positions; position++) {
        /* The window borrows the place of the sample's own codes. */
        if (!method_read(*offset, row, scan.size * sizeof *row)) return 0;
        *offset += scan.size * sizeof *row;
        for (uint16_t *slot = row; slot < row + scan.size; slot++)
            *slot = *slot < inputs ? codes[*slot] : method_require(false);
        for (uint32_t forest = 0; forest < METHODS_SCAN_FORESTS; forest++) {
            if (!method_require(model.sums <= (uint32_t)(end - next)) ||
                !ask_forest(forests + forest * sizeof(struct group), shares))
                return 0;
            for (uint32_t output = 0; output < model.sums; output++)
                *next++ = level_code(level_of(shares[output]), 0, 0);
        }
    }
    return next;
}

void deep_forest(const uint16_t *codes, int64_t *scores) {
    struct deep_plan plan;
    if (!method_read(0, &plan, sizeof plan)) return;
    uint32_t classes = model.sums, classifiers = METHODS_LAYER_FORESTS + (plan.logistic != 0);
    uint32_t added = classifiers * classes, inputs = model.header.inputs;
    if (!method_require(classes == model.header.outputs && inputs + added <= model.columns &&
                        model.columns + 2 * added <= METHODS_ROW_CODES))
        return;
    /* Beyond the row lie this layer's levels, and the sums of the earlier layers'. */
    uint16_t *levels = row + model.columns, *earlier = levels + added, *appended = levels - added;

    uint32_t offset = POWERS_OFFSET + METHODS_POWERS * sizeof(uint16_t);
    uint32_t shares[2 * NODES_MAX_OUTPUTS];
    uint16_t *next = row + inputs;
    for (uint32_t scan = 0; next && scan < plan.scans; scan++)
        next = run_scan(&offset, codes, next, appended, shares);
    for (uint32_t column = 0; column < inputs; column++) row[column] = codes[column];

    for (uint32_t depth = 0; depth < plan.layers; depth++) {
        struct layer layer;
        uint32_t forests = offset;
        if (!method_read(offset, &layer, sizeof layer)) return;
        offset += sizeof layer;
        uint16_t *level = levels;
        for (uint32_t n = 0; n < classifiers; n++) {
            if (n < METHODS_LAYER_FORESTS ? !ask_forest(forests + n * sizeof(struct group), shares)
                                          : !ask_regression(&layer, &offset, shares))
                return;
            for (uint32_t output = 0; output < classes; output++)
                if (depth + 1 == plan.layers) scores[output] += shares[output] * layer.weights[n];
                else *level++ = (uint16_t)level_of(shares[output]);
        }
        uint32_t count = plan.differences ? depth : 0;
        for (uint32_t n = 0; levels + n < level; n++) {
            uint32_t sum = count ? earlier[n] : 0;
            appended[n] = level_code(levels[n], sum, count);
            earlier[n] = (uint16_t)(sum + levels[n]);
        }
    }
}
