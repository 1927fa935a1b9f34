// Clocks the front end beside its ADCs. rig.py calls these functions through ctypes.
#include <cstdint>

#include "Vtop.h"
#include "verilated.h"

struct Rig {
    VerilatedContext context;
    Vtop top{&context};
    void *chips;
    uint8_t (*chips_tick)(void *chips, uint32_t pins);
    uint32_t pins = 0;
    int64_t cycles = 0, sampled_at = 0, pin_changes = 0;
};

extern "C" {

Rig *rig_open(void *chips, uint8_t (*chips_tick)(void *, uint32_t), int hurry) {
    Rig *rig = new Rig;
    rig->chips = chips;
    rig->chips_tick = chips_tick;
    rig->top.hurry = hurry;
    return rig;
}

void rig_close(Rig *rig) { delete rig; }

// Passes so many cycles, or with `until_valid` stops when a feature is on offer.
void rig_run(Rig *rig, int64_t cycles, int until_valid, int enable, int ready, int map_address) {
    Vtop &top = rig->top;
    top.enable = enable;
    top.features_ready = ready;
    top.map_address = map_address;
    for (; cycles && !(until_valid && top.features_valid); cycles--) {
        top.clk = 0;
        top.eval();
        top.clk = 1;
        top.eval();
        uint32_t pins =
            top.pins_tx_p | top.pins_tx_n << 1 | top.pins_cs_n << 2 | top.pins_sclk << 3;
        if (rig->pins & ~pins & 4) rig->sampled_at = rig->cycles;
        rig->pin_changes += pins != rig->pins;
        rig->pins = pins;
        top.pins_data = rig->chips_tick(rig->chips, pins);
        rig->cycles++;
    }
}

void rig_look(Rig *rig, int64_t *seen) {
    Vtop &top = rig->top;
    for (int64_t value : std::initializer_list<int64_t>{
             top.features_valid, top.features_payload, top.health, top.map_level, top.idle,
             rig->pins, rig->pin_changes, rig->cycles, rig->sampled_at}) {
        *seen++ = value;
    }
}
}
