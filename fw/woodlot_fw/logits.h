/* A logistic regression's weighted sums, with the weights in flash. */
#pragma once

#include <stdint.h>

/* Columns that are worked on at once, and the values of half a code. */
#define LOGITS_CHUNK 128u
#define LOGITS_DIGITS 16u

/* Lists of a chunk's columns, by one hexadecimal digit of their codes. */
struct digit_lists {
    uint16_t first[LOGITS_DIGITS], next[LOGITS_CHUNK];
};

struct logits_memory {
    struct digit_lists high, low;
    uint16_t weights[2][LOGITS_CHUNK];
};

/* A class's record: a signed 32-bit bias, and a signed 16-bit weight for each column. */
static inline uint32_t logits_record_bytes(uint32_t columns) {
    return sizeof(int32_t) + columns * sizeof(int16_t);
}

/* For each record from `address` on: its bias plus its weights times these 8-bit codes. */
void logits_compute(uint32_t address, const uint16_t *codes, uint32_t columns, uint32_t classes,
                    uint32_t *sums);
