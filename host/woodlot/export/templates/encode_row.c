/* A row's codes are its values' ranks among the model's thresholds. For little-endian processors. */
#include <string.h>

#include "ranks.h"
#include "woodlot_model.h"

static const uint32_t tables[] = {
{% for line in tables|batch(7) %}
   {% for word in line %} {{"0x%08x" % word}}u,{% endfor +%}
{% endfor %}
};

static void read_tables(void *context, uint32_t offset, void *to, uint32_t length) {
    (void)context;
    memcpy(to, (const uint8_t *)tables + offset, length);
}

static void append(void *context, uint16_t code) {
    uint16_t **next = context;
    *(*next)++ = code;
}

bool woodlot_encode(const float row[WOODLOT_FEATURES], uint16_t codes[WOODLOT_CODES]) {
    struct woodlot_ranks ranks;
    uint16_t *next = codes;
    woodlot_ranks_open(&ranks, read_tables, append, &next);
    return woodlot_ranks_row(&ranks, row);
}
