#include "raw_features.h"

#include "engine.h"
#include "flash_port.h"
#include "format/link.h"
#include "model.h"
#include "ranks.h"
#include "store.h"

static struct woodlot_ranks ranks;

/* Each code is held back until the next is known: the last one starts the walk, which may need
 * the flash that ranking is still reading. */
static struct {
    uint32_t codes, status;
    uint16_t held;
} feeding;

static void read_ranks(void *context, uint32_t offset, void *to, uint32_t length) {
    (void)context;
    struct extent section = model.header.sections[SECTION_RANKS];
    if (offset <= section.length && length <= section.length - offset) {
        flash_port_read(store.address + section.offset + offset, to, length);
    } else {
        __builtin_memset(to, 0, length);
        feeding.status = STATUS_IMAGE_MALFORMED;
    }
}

static void feed_held(void) {
    if (feeding.status != STATUS_OK) return;
    engine_feed(&feeding.held, 1);
    feeding.status = engine_fed();
}

static void emit(void *context, uint16_t code) {
    (void)context;
    if (feeding.codes == model.header.inputs) feeding.status = STATUS_IMAGE_MALFORMED;
    if (feeding.codes++) feed_held();
    feeding.held = code;
}

uint32_t raw_features_open(void) {
    feeding.status = STATUS_OK;
    woodlot_ranks_open(&ranks, read_ranks, emit, 0);
    bool usable = feeding.status == STATUS_OK && ranks.columns == model.header.inputs &&
                  ranks.features <= UINT16_MAX;
    return usable ? ranks.features : 0;
}

uint32_t raw_features_feed(const uint32_t *row) {
    feeding.codes = 0;
    for (uint32_t feature = 0; feature < ranks.features && feeding.status == STATUS_OK; feature++)
        if (!woodlot_ranks_push(&ranks, row[feature])) return STATUS_MISSING_VALUE;
    if (feeding.status == STATUS_OK && feeding.codes != model.header.inputs)
        return STATUS_IMAGE_MALFORMED;
    feed_held();
    return feeding.status;
}
