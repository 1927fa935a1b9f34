/* Turn raw float32 features into the engine's codes, by the tables in an image's RANKS section.
 *
 * C11 for any little-endian processor: no heap, no floating-point arithmetic, no library calls.
 * A feature goes in and its codes come out at once, so neither a row nor its codes need a buffer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/ranks.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Copy `length` bytes from `offset` within the section. Both are multiples of four. */
typedef void woodlot_read_fn(void *context, uint32_t offset, void *to, uint32_t length);
/* Take the row's next code. */
typedef void woodlot_emit_fn(void *context, uint16_t code);

struct woodlot_ranks {
    /* Values in a row, and codes for a row. However damaged the tables, no row emits more. */
    uint32_t features, columns;

    /* The rest is private. */
    woodlot_read_fn *read;
    woodlot_emit_fn *emit;
    void *context;
    uint32_t tables;
    bool refuses_missing;
    uint32_t feature, emitted, tables_read, edges_offset;
    struct rank_table table;
};

/* Read the section's header and stand at the start of a row. */
void woodlot_ranks_open(struct woodlot_ranks *ranks, woodlot_read_fn *read, woodlot_emit_fn *emit,
                        void *context);

/* Take the bits of the row's next feature, and emit its codes: none if no tree tests it. After a
 * row's last feature comes the next row's first. False if the value is NaN and the model takes no
 * missing values; its codes are emitted all the same, but the row's answer means nothing. */
bool woodlot_ranks_push(struct woodlot_ranks *ranks, uint32_t float_bits);

/* Push a whole row. False if any of its features was refused. */
bool woodlot_ranks_row(struct woodlot_ranks *ranks, const float *features);

/* The steps of a search, which the SoC's own ranking shares. Floats are given as their bits. */

#define WOODLOT_SIGN 0x80000000u
#define WOODLOT_INFINITY 0x7F800000u

static inline bool woodlot_is_nan(uint32_t bits) { return (bits & ~WOODLOT_SIGN) > WOODLOT_INFINITY; }

/* A value that is ready to be compared with edges. */
struct woodlot_key {
    uint32_t flip;
    int32_t flipped;
};

/* As signed integers, positive floats are in order and negative ones in reverse. So unless the value
 * is positive, all magnitudes are flipped. Both zeros count as -0, which no zero lies below. */
static inline struct woodlot_key woodlot_key_of(uint32_t bits) {
    if ((int32_t)bits > 0) return (struct woodlot_key){0, (int32_t)bits};
    return (struct woodlot_key){~WOODLOT_SIGN, (int32_t)(~bits | WOODLOT_SIGN)};
}

static inline bool woodlot_is_below(uint32_t edge, struct woodlot_key key) {
    return (int32_t)(edge ^ key.flip) < key.flipped;
}

/* How many of these sorted edges are below the value. */
static inline uint32_t woodlot_rank(const uint32_t *edges, uint32_t count, struct woodlot_key key) {
    /* Offsets are in bytes, because small processors shift one bit a cycle. */
    size_t low = 0, high = count * sizeof *edges;
    while (low != high) {
        size_t middle = (low + high) / 2 & ~(sizeof *edges - 1);
        const uint32_t *edge = (const uint32_t *)((const char *)edges + middle);
        if (woodlot_is_below(*edge, key)) low = middle + sizeof *edges;
        else high = middle;
    }
    return (uint32_t)(low / sizeof *edges);
}

static inline bool woodlot_counts_as_missing(const struct rank_table *table, uint32_t rank) {
    return rank == table->missing_rank || (table->paired && rank % 2 == 0);
}

#ifdef __cplusplus
}
#endif
