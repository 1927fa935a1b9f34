#include "ranks.h"

#include "format/nodes.h"

#define EDGE_BYTES 4u
/* Starting a read of flash costs about as much as five edges, so the last few come in one. */
#define EDGES_PER_READ 8u

/* How many of the current table's edges are below the value. */
static uint32_t rank_of(const struct woodlot_ranks *ranks, struct woodlot_key key) {
    uint32_t edges[EDGES_PER_READ];
    uint32_t low = 0, high = ranks->table.edges;
    while (high - low > EDGES_PER_READ) {
        uint32_t middle = low + (high - low) / 2;
        ranks->read(ranks->context, ranks->edges_offset + middle * EDGE_BYTES, edges, EDGE_BYTES);
        if (woodlot_is_below(edges[0], key))
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t count = high - low;
    if (count)
        ranks->read(ranks->context, ranks->edges_offset + low * EDGE_BYTES, edges,
                    count * EDGE_BYTES);
    return low + woodlot_rank(edges, count, key);
}

static void emit_codes(struct woodlot_ranks *ranks, uint32_t bits, bool is_nan) {
    const struct rank_table *table = &ranks->table;
    uint32_t rank = is_nan ? 0 : rank_of(ranks, woodlot_key_of(bits));
    bool missing = is_nan || woodlot_counts_as_missing(table, rank);
    for (uint32_t edges = table->edges; ranks->emitted < ranks->columns;) {
        uint32_t code = rank < RANKS_COLUMN_EDGES ? rank : RANKS_COLUMN_EDGES;
        ranks->emit(ranks->context, (uint16_t)(missing ? NODES_MISSING : code));
        ranks->emitted++;
        if (edges <= RANKS_COLUMN_EDGES) break;
        edges -= RANKS_COLUMN_EDGES;
        rank -= code;
    }
}

static uint32_t table_offset(uint32_t index) {
    return (uint32_t)(sizeof(struct ranks_header) + index * sizeof(struct rank_table));
}

/* Tables are read as their features come up, so nothing is read between rows. */
static bool is_tested(struct woodlot_ranks *ranks) {
    if (ranks->feature == 0) {
        ranks->emitted = ranks->tables_read = ranks->table.edges = 0;
        ranks->edges_offset = table_offset(ranks->tables);
    }
    if (ranks->feature == 0 || ranks->table.feature < ranks->feature) {
        if (ranks->tables_read == ranks->tables) return false;
        ranks->edges_offset += ranks->table.edges * EDGE_BYTES;
        ranks->read(ranks->context, table_offset(ranks->tables_read++), &ranks->table,
                    sizeof ranks->table);
    }
    return ranks->table.feature == ranks->feature;
}

void woodlot_ranks_open(struct woodlot_ranks *ranks, woodlot_read_fn *read, woodlot_emit_fn *emit,
                        void *context) {
    struct ranks_header header;
    read(context, 0, &header, sizeof header);
    ranks->features = header.features;
    ranks->columns = header.columns;
    ranks->read = read;
    ranks->emit = emit;
    ranks->context = context;
    ranks->tables = header.tables;
    ranks->refuses_missing = header.refuses_missing;
    ranks->feature = ranks->table.feature = 0;
}

bool woodlot_ranks_push(struct woodlot_ranks *ranks, uint32_t float_bits) {
    bool accepted = true;
    if (is_tested(ranks)) {
        bool is_nan = woodlot_is_nan(float_bits);
        emit_codes(ranks, float_bits, is_nan);
        accepted = !(is_nan && ranks->refuses_missing);
    }
    if (++ranks->feature == ranks->features) ranks->feature = 0;
    return accepted;
}

bool woodlot_ranks_row(struct woodlot_ranks *ranks, const float *features) {
    bool accepted = true;
    for (uint32_t feature = 0; feature < ranks->features; feature++) {
        union {
            float value;
            uint32_t bits;
        } number = {features[feature]};
        accepted &= woodlot_ranks_push(ranks, number.bits);
    }
    return accepted;
}
