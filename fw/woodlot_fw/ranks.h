/* Turn raw float32 features into the engine's codes, by the tables in an image's RANKS section.
 *
 * C11 for any little-endian processor: no heap, no floating-point arithmetic, no library calls.
 * A feature goes in and its codes come out at once, so neither a row nor its codes need a buffer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/ranks.h"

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
