/* Models that are more than one sum over trees; woodlot_hw/format/methods.py lays them out.
 * Each has a twin in woodlot/device/methods, whose scores it must match to the bit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/image.h"
#include "format/methods.h"
#include "hints.h"
#include "workspace.h"

/* Answer one sample. Gives the label, `outputs` scores of two words each and, unless `readings` is
 * null, the passes' summed readings with the firmware's own time as the cycles. Returns a Status. */
OUT_OF_LINE uint32_t method_run(const uint16_t *codes, uint8_t *label, uint32_t *scores,
                                uint32_t outputs, uint32_t *readings);

/* The methods. Each fills the model's scores, which start at zero. */
OUT_OF_LINE void path_nodes(const uint16_t *codes, int64_t *scores);
OUT_OF_LINE void deep_forest(const uint16_t *codes, int64_t *scores);
OUT_OF_LINE void pose_svm(const uint16_t *codes, int64_t *scores);

/* What they build on. Offsets are within SECTION_METHOD. After any failure all of these fail, and
 * the answer is discarded. */
bool method_require(bool sound);
bool method_read(uint32_t offset, void *into, uint32_t length);

/* The flash address of these bytes, or zero. */
uint32_t method_locate(uint32_t offset, uint32_t length);

/* Sum the group at `offset` over a row of model.columns codes, into the first model.sums entries
 * of `sums`, which has room for twice as many. Returns the number of trees, or zero on failure. */
uint32_t method_pass(uint32_t offset, const uint16_t *row, uint32_t *sums);

/* Where `exponent >> 8` is this or more, the power is zero. */
#define METHOD_POWER_STEPS 256u

/* A power of two, from the pair of table entries that `exponent >> 8` points at. */
static inline uint32_t method_power(const uint16_t *pair, uint32_t exponent) {
    return pair[0] - ((uint32_t)(pair[0] - pair[1]) * (exponent & 0xFF) >> 8);
}
