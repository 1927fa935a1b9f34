/* A step of a bisection takes ten times as long in flash as in RAM, so the workspace holds an index:
 * an entry for each table, and then each table's *pivots*. Those are all of its edges, or else
 * every second, fourth, eighth... and only the edges between two pivots are searched in flash. */
#include "raw_features.h"

#include "engine.h"
#include "flash_port.h"
#include "format/link.h"
#include "format/nodes.h"
#include "hints.h"
#include "model.h"
#include "ranks.h"
#include "workspace.h"

#define EDGE_BYTES 4u
/* In place of an entry's edges: the table has several columns, or ranks that count as missing. */
#define SEE_TABLE UINT16_MAX

static struct entry {
    uint16_t feature, edges;
} *const entries = (struct entry *)workspace.ranks.index;
static uint16_t *const codes = workspace.ranks.codes;

static struct ranks_header header;
static uint32_t most_pivots;

static uint32_t table_address(uint32_t number) {
    return model_address(SECTION_RANKS) + sizeof header + number * sizeof(struct rank_table);
}

static struct rank_table read_table(uint32_t number) {
    struct rank_table table;
    flash_port_read(table_address(number), &table, sizeof table);
    return table;
}

static uint32_t edges_of(uint32_t number) {
    return entries[number].edges == SEE_TABLE ? read_table(number).edges : entries[number].edges;
}

/* The logarithm of the distance between a table's pivots. */
static uint32_t thinning(uint32_t edges, uint32_t most) {
    uint32_t shift = 0;
    for (; edges > most; edges /= 2) shift++;
    return shift;
}

/* False if the tables disagree with their header, or run past their section of `length` bytes. */
static bool read_entries(uint32_t length) {
    uint32_t columns = 0, ahead = sizeof header + header.tables * sizeof(struct rank_table);
    if (ahead > length) return false;
    uint32_t room = (length - ahead) / EDGE_BYTES;
    for (uint32_t number = 0; number < header.tables; number++) {
        struct rank_table table = read_table(number);
        if (table.feature >= header.features || table.edges > room) return false;
        room -= table.edges;
        columns += table.edges ? (table.edges - 1) / RANKS_COLUMN_EDGES + 1 : 1;
        bool is_plain = table.edges < SEE_TABLE && table.missing_rank == RANKS_NO_RANK && !table.paired;
        entries[number].feature = (uint16_t)table.feature;
        entries[number].edges = is_plain ? (uint16_t)table.edges : SEE_TABLE;
    }
    return columns == model.header.inputs;
}

static bool pivots_fit(uint32_t most) {
    uint32_t words = header.tables;
    for (uint32_t number = 0; number < header.tables; number++) {
        uint32_t edges = edges_of(number);
        words += edges >> thinning(edges, most);
    }
    return words <= WORKSPACE_INDEX_WORDS;
}

/* Doubling any table's pivots saves one read of flash, so all tables have the same allowance. */
static void read_pivots(void) {
    most_pivots = 0;
    for (uint32_t more = WORKSPACE_INDEX_WORDS; more > 1;) {
        more -= more / 2;
        if (pivots_fit(most_pivots + more)) most_pivots += more;
    }
    uint32_t *pivot = workspace.ranks.index + header.tables, address = table_address(header.tables);
    for (uint32_t number = 0; number < header.tables; number++) {
        uint32_t edges = edges_of(number), stride = 1u << thinning(edges, most_pivots);
        /* A table that is kept whole comes in one burst. */
        uint32_t burst = stride == 1 ? edges : 1;
        for (uint32_t rank = stride; rank <= edges; rank += stride * burst, pivot += burst)
            flash_port_read(address + (rank - 1) * EDGE_BYTES, pivot, burst * EDGE_BYTES);
        address += edges * EDGE_BYTES;
    }
}

SELDOM static uint32_t build_index(void) {
    uint32_t length = model.header.sections[SECTION_RANKS].length;
    if (length < sizeof header) return STATUS_NO_RANKS;
    flash_port_read(model_address(SECTION_RANKS), &header, sizeof header);
    if (header.features > WORKSPACE_INDEX_WORDS) return STATUS_NO_RANKS;
    if (header.tables > header.features || !read_entries(length)) return STATUS_IMAGE_MALFORMED;
    read_pivots();
    model.has_tables = true;
    return STATUS_OK;
}

uint32_t raw_features_open(uint32_t *features) {
    /* Any other kind of model has its own use for the workspace. */
    if (model.header.needs) return STATUS_NO_RANKS;
    uint32_t status = model.has_tables ? STATUS_OK : build_index();
    *features = header.features;
    return status;
}

/* The rank, which is known to be `least` or less than `stride` above it. */
static uint32_t rank_in_flash(uint32_t address, uint32_t edges, uint32_t least, uint32_t stride,
                              struct woodlot_key key) {
    while (stride /= 2) {
        uint32_t edge, rank = least + stride;
        if (rank > edges) continue;
        flash_port_read(address + (rank - 1) * EDGE_BYTES, &edge, sizeof edge);
        if (woodlot_is_below(edge, key)) least = rank;
    }
    return least;
}

/* An engine that takes nothing gives no answer either, and that is reported. */
SELDOM static void feed_all_codes(void) {
    engine_feed(codes, WORKSPACE_RANKED_CODES);
    engine_fed();
}

/* Returns the place of the code after this one. The row's last code starts the walk, which may need
 * the flash, so a full buffer is fed only when there is more to come. */
__attribute__((always_inline)) static inline uint16_t *append(uint16_t *next, uint32_t code) {
    if (next == codes + WORKSPACE_RANKED_CODES) feed_all_codes(), next = codes;
    *next = (uint16_t)code;
    return next + 1;
}

SELDOM static uint16_t *append_columns(uint16_t *next, uint32_t edges, uint32_t rank, bool missing) {
    for (;; edges -= RANKS_COLUMN_EDGES) {
        uint32_t code = rank < RANKS_COLUMN_EDGES ? rank : RANKS_COLUMN_EDGES;
        next = append(next, missing ? NODES_MISSING : code);
        if (edges <= RANKS_COLUMN_EDGES) return next;
        rank -= code;
    }
}

OUT_OF_LINE uint32_t raw_features_feed(const uint32_t *row) {
    const struct entry *const end = entries + header.tables;
    const uint32_t most = most_pivots, *pivots = (const uint32_t *)end;
    uint32_t address = table_address(header.tables);
    uint16_t *next = codes;
    for (const struct entry *entry = entries; entry < end; entry++) {
        uint32_t edges = entry->edges, bits = row[entry->feature], rank;
        bool is_plain = edges != SEE_TABLE;
        struct rank_table table;
        if (RARELY(!is_plain)) edges = (table = read_table((uint32_t)(entry - entries))).edges;

        struct woodlot_key key = woodlot_key_of(bits);
        if (edges <= most) {
            rank = woodlot_rank(pivots, edges, key);
            pivots += edges;
        } else {
            uint32_t shift = thinning(edges, most), count = edges >> shift;
            uint32_t least = woodlot_rank(pivots, count, key) << shift;
            rank = rank_in_flash(address, edges, least, 1u << shift, key);
            pivots += count;
        }
        address += edges * EDGE_BYTES;

        if (RARELY(woodlot_is_nan(bits))) {
            if (header.refuses_missing) return STATUS_MISSING_VALUE;
            next = append_columns(next, edges, rank, true);
        } else if (RARELY(!is_plain)) {
            next = append_columns(next, edges, rank, woodlot_counts_as_missing(&table, rank));
        } else {
            next = append(next, rank);
        }
    }
    engine_feed(codes, (uint32_t)(next - codes));
    return STATUS_OK;
}
