// A SPI flash chip at its pins, stricter than the real ones: every slip is recorded.
//
// flash_pins.cpp has the timing, flash_chip.cpp the protocol, flash_array.cpp what is written.
// There is no C++ runtime here, so that the library builds in a moment and loads anywhere.
#pragma once

#include <stdint.h>

using Picoseconds = int64_t;

constexpr Picoseconds NANOSECOND = 1000;
constexpr Picoseconds NEVER = INT64_MAX;
constexpr int KEPT_VIOLATIONS = 16;

enum Maker : uint8_t { SPANSION = 0x01, WINBOND = 0xEF, ISSI = 0x9D };

// What Python sets and reads. flash_chip.py describes the fields, in the same order.
struct FlashState {
    uint8_t *cells;
    Picoseconds cycle, clock_lag, valid_after, held_for, program_time, erase_time, busy_until;
    uint64_t noise, operations, cut_at, clocks;
    uint32_t size, sector, page, swallowed_clocks, violation_count;
    const char *violation_texts[KEPT_VIOLATIONS];
    uint8_t violation_opcodes[KEPT_VIOLATIONS];
    uint8_t id[6];
    uint8_t status, configuration, open_lines;
    bool powered, continuous, can_continue, asleep, stuck;
};

class FlashChip : public FlashState {
  public:
    // One fabric cycle. Returns what the next clock edge finds on the data lines.
    uint8_t tick(uint32_t pins);
    // Forget the frame under way without complaint, as when the FPGA is reset.
    void abandon_frame();
    void power_up();

  private:
    enum class Phase : uint8_t { OPCODE, ADDRESS, MODE, DUMMY, INPUT, OUTPUT, COMPLETE, IGNORED };

    // What the chip puts on the lines, and when the fabric can see it.
    struct Launch {
        Picoseconds from, until;
        uint8_t value, lines;
    };
    static constexpr unsigned LAUNCHES = 16;

    void follow(uint32_t pins);
    void launch(uint8_t value, uint8_t lines);
    uint8_t seen();

    void select();
    void rise(uint8_t value, uint8_t driven);
    void fall();
    void deselect();
    void enter(Phase next, unsigned bits = 0);
    void decode();
    void refuse(const char *text);
    bool knows_opcode() const;
    void begin_data();
    uint8_t next_byte();
    void execute();

    bool busy() const;
    bool quad_enabled() const;
    bool is_protected() const;
    bool may_write();
    bool begin_operation(Picoseconds duration);
    void program();
    void erase();
    void write_registers();
    uint8_t torn(unsigned degree);

    uint32_t random();
    void violation(const char *text);

    Picoseconds now, lines_changed, rose, fell, deselected, gap, awake_at;
    Launch launches[LAUNCHES];
    unsigned newest;
    uint32_t last_pins;
    uint8_t steady_value, needed_lines;
    bool steady, selected, clock_high;

    Phase phase;
    unsigned width, bits_left, count;
    uint32_t word, address, frame_clocks;
    uint8_t opcode, input[512];
    bool all_ones, volatile_write, volatile_quad;
};

constexpr uint8_t BUSY = 0x01, WRITE_ENABLED = 0x02;
constexpr uint8_t SPANSION_ERASE_ERROR = 0x20, SPANSION_PROGRAM_ERROR = 0x40, ISSI_QUAD = 0x40;
constexpr uint8_t SPANSION_ERRORS = SPANSION_ERASE_ERROR | SPANSION_PROGRAM_ERROR;
// In the second register of Spansion and Winbond chips.
constexpr uint8_t QUAD = 0x02;

extern "C" {
// `pins` is dq_o | dq_oe << 4 | sck << 8 | cs_n << 9, as they stand after a rising clock edge.
uint8_t flash_chip_tick(FlashChip *chip, uint32_t pins);
void flash_chip_abandon_frame(FlashChip *chip);
void flash_chip_power_up(FlashChip *chip);
// A chip is this many zero bytes, with its FlashState filled in and then powered up.
uint32_t flash_chip_size();
uint32_t flash_state_size();
}
