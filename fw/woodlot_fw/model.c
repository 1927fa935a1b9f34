#include "model.h"

#include "detector.h"
#include "engine.h"
#include "flash.h"
#include "flash_port.h"
#include "format/cascades.h"
#include "format/link.h"
#include "format/nodes.h"
#include "hints.h"
#include "soc_config.h"
#include "store.h"

/* Generous bounds on the cycles of one sample: a fixed part, and one for each node word. */
#define PATIENCE (1u << 18)
#define PATIENCE_ON_CHIP 32u
#define PATIENCE_IN_FLASH 1024u

struct model model;

static uint32_t lane_starts[NODES_LANES + 1];
static uint32_t longest_lane;

static uint32_t words_in(uint32_t section) {
    return model.header.sections[section].length / NODES_WORD_BYTES;
}

/* The low 32 bits of a table's word. */
static uint32_t read_word(uint32_t section, uint32_t index) {
    uint32_t word;
    flash_port_read(model_address(section) + index * NODES_WORD_BYTES, &word, sizeof word);
    return word;
}

static uint32_t directory_words(void) { return (model.header.trees + NODES_LANES - 1) / NODES_LANES; }

static bool sections_are_sound(void) {
    const struct header *header = &model.header;
    for (uint32_t section = 0; section < IMAGE_SECTION_SLOTS; section++) {
        struct extent extent = header->sections[section];
        if (extent.offset > store.length || extent.length > store.length - extent.offset) return false;
        if (section <= SECTION_NODES && extent.length % NODES_WORD_BYTES) return false;
    }
    return words_in(SECTION_OUTLINE) == 1 && words_in(SECTION_LANES) == NODES_LANES + 1;
}

static bool outline_agrees(void) {
    const struct header *header = &model.header;
    uint32_t outline = read_word(SECTION_OUTLINE, 0);
    model.columns = outline >> OUTLINE_INPUTS_SHIFT & OUTLINE_INPUTS_MASK;
    model.sums = outline >> OUTLINE_OUTPUTS_SHIFT & OUTLINE_OUTPUTS_MASK;
    bool shapes_agree = header->needs & NEEDS_METHOD
                            ? model.columns && model.sums && header->outputs <= NODES_MAX_OUTPUTS
                            : model.columns == header->inputs && model.sums == header->outputs;
    return shapes_agree && header->inputs && header->outputs && header->trees <= NODES_MAX_TREES &&
           words_in(SECTION_BIASES) == model.sums && words_in(SECTION_CEILINGS) == model.sums &&
           words_in(SECTION_GROUPS) == model.sums &&
           (outline >> OUTLINE_ALIGNED_SHIFT & OUTLINE_ALIGNED_MASK) ==
               ((header->needs & NEEDS_ALIGNMENT) != 0);
}

static bool read_lanes(void) {
    longest_lane = 0;
    for (uint32_t lane = 0; lane <= NODES_LANES; lane++) {
        lane_starts[lane] = read_word(SECTION_LANES, lane);
        if (!lane) continue;
        if (lane_starts[lane] < lane_starts[lane - 1]) return false;
        uint32_t words = lane_starts[lane] - lane_starts[lane - 1];
        if (words > longest_lane) longest_lane = words;
    }
    return lane_starts[0] == 0 && lane_starts[NODES_LANES] == words_in(SECTION_NODES);
}

static uint32_t check(void) {
    const struct header *header = &model.header;
    if (header->version != IMAGE_VERSION) return STATUS_IMAGE_VERSION;
    if (!sections_are_sound() || !outline_agrees() || !read_lanes()) return STATUS_IMAGE_MALFORMED;
    if (header->needs & ~(SOC_FRONT_ENDS | NEEDS_METHOD)) return STATUS_NO_FRONT_END;
    if (model.columns > SOC_COLUMNS) return STATUS_TOO_MANY_INPUTS;
    if (model.sums > SOC_OUTPUTS) return STATUS_TOO_MANY_OUTPUTS;
    if (SOC_FEATURES) return detector_adopt(read_word(TABLE_APERTURE, 0), words_in(TABLE_SHAPES));
    uint32_t words_needed = SOC_FLASH ? directory_words() : longest_lane;
    return words_needed > SOC_LANE_WORDS ? STATUS_TOO_MANY_NODES : STATUS_OK;
}

SELDOM void model_load(bool from_flash) {
    uint32_t resident = from_flash ? directory_words() : SOC_LANE_WORDS;
    uint32_t per_word = longest_lane > resident ? PATIENCE_IN_FLASH : PATIENCE_ON_CHIP;
    engine_reset(resident, model_address(SECTION_NODES), from_flash,
                 PATIENCE + per_word * words_in(SECTION_NODES));
    for (uint32_t section = 0; section < SECTION_NODES; section++)
        engine_load(section, 0, model_address(section), words_in(section));
    for (uint32_t lane = 0; lane < NODES_LANES; lane++) {
        uint32_t first = lane_starts[lane], words = lane_starts[lane + 1] - first;
        engine_load(SECTION_NODES, lane, model_address(SECTION_NODES) + first * NODES_WORD_BYTES,
                    words < resident ? words : resident);
    }
    model.from_flash = from_flash;
}

SELDOM void model_adopt(uint32_t absence) {
    model = (struct model){.status = absence};
    if (!store.length) return;
    flash_port_read(store.address, &model.header, sizeof model.header);
    model.status = check();
    if (model.status == STATUS_OK) model_load(false);
}

SELDOM void model_boot(void) {
    uint32_t status = flash_start(SOC_MODEL_START, SOC_MODEL_END, SOC_CLOCK_HZ, SOC_FLASH_HZ);
    if (status == STATUS_OK) status = store_open();
    else store = (struct store){0};
    model_adopt(status);
}
