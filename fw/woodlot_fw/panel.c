#include "panel.h"

#include "hardware.h"

static uint32_t status_lamps, stream_lamps;

void panel_status(uint32_t lamps) {
    status_lamps = lamps;
    REGISTERS[REGISTER_LAMPS] = status_lamps | stream_lamps;
}

void panel_say(uint64_t glyphs, uint32_t lamps) {
    REGISTERS[REGISTER_DISPLAY_LEFT] = (uint32_t)glyphs;
    REGISTERS[REGISTER_DISPLAY_RIGHT] = (uint32_t)(glyphs >> 32);
    stream_lamps = lamps;
    panel_status(status_lamps);
}
