// The chip's timing. Times count from the fabric's clock edges; CS# and the data lines reach the
// chip at once, SCK up to `clock_lag` later, and each rule is checked at the worse extreme.
#include "flash_chip.h"

namespace {
// From the S25FL128S data sheet, which is no looser than Winbond's or ISSI's but for CS# hold.
constexpr Picoseconds SETUP = 3 * NANOSECOND;
constexpr Picoseconds HOLD = 2 * NANOSECOND;
constexpr Picoseconds SELECT_HOLD = 5 * NANOSECOND;
constexpr Picoseconds READ_GAP = 10 * NANOSECOND;
// Half a period at 50 MHz, the most that 03 and latency code 11 allow, less its duty tolerance.
constexpr Picoseconds SHORTEST_PHASE = 9 * NANOSECOND;
constexpr Picoseconds RELEASE = 8 * NANOSECOND;

constexpr uint32_t SCK = 1 << 8, CS_N = 1 << 9;
uint8_t values(uint32_t pins) { return pins & 15; }
uint8_t enables(uint32_t pins) { return pins >> 4 & 15; }
// The board pulls up a line that nothing drives.
uint8_t levels(uint32_t pins) { return (values(pins) | ~enables(pins)) & 15; }
}  // namespace

uint8_t FlashChip::tick(uint32_t pins) {
    if (!powered) return levels(pins);
    if (pins != last_pins) follow(pins);
    now += cycle;
    return steady ? steady_value : seen();
}

void FlashChip::follow(uint32_t pins) {
    const uint32_t changed = pins ^ last_pins;
    const uint8_t changed_lines = (values(changed) & enables(pins)) | enables(changed);
    last_pins = pins;
    steady = false;

    if (changed_lines) {
        if (selected && changed_lines & needed_lines && now < rose + clock_lag + HOLD)
            violation("a line changed too soon after SCK rose");
        lines_changed = now;
    }
    if (changed & CS_N && pins & CS_N && selected) {
        if (now < rose + clock_lag + SELECT_HOLD) violation("CS# rose too soon after SCK");
        selected = false;
        deselected = now;
        gap = READ_GAP;
        deselect();
        launch(0, 0);
    } else if (changed & CS_N && !(pins & CS_N)) {
        if (now < deselected + gap) violation("CS# was high for too short a time");
        if (clock_high || now < fell + clock_lag) violation("CS# fell before SCK was low");
        selected = true;
        lines_changed = now;
        select();
    }

    if (changed & SCK && pins & SCK && swallowed_clocks) {
        --swallowed_clocks;
        if (selected) violation("a frame began before STARTUPE2 passed the clock on");
    } else if (bool(pins & SCK) != clock_high && changed & SCK) {
        clock_high = !clock_high;
        if (now < (clock_high ? fell : rose) + SHORTEST_PHASE) violation("SCK is too fast");
        (clock_high ? rose : fell) = now;
        if (selected && clock_high) {
            if (now < lines_changed + SETUP) violation("a line changed too soon before SCK rose");
            ++clocks;
            rise(levels(pins), enables(pins));
        } else if (selected) {
            fall();
        }
    }

    uint8_t ours = launches[newest].lines;
    if (!selected && now < deselected + RELEASE) ours |= launches[(newest - 1) % LAUNCHES].lines;
    if (ours & enables(pins)) violation("the controller and the chip drive the same line");
}

void FlashChip::launch(uint8_t value, uint8_t lines) {
    launches[newest].until = now + held_for;
    newest = (newest + 1) % LAUNCHES;
    launches[newest] = {now + valid_after, NEVER, value, lines};
}

// Between the end of one launch's window and the start of the next, the lines carry garbage.
uint8_t FlashChip::seen() {
    uint8_t value = random(), lines = 0;
    for (unsigned age = 0; age < LAUNCHES; ++age) {
        const Launch &past = launches[(newest - age) % LAUNCHES];
        lines |= past.lines;
        if (now < past.from) continue;
        if (now <= past.until) {
            value = past.value;
            lines = past.lines;
            steady = age == 0;
        }
        break;
    }
    lines &= ~open_lines;
    return steady_value = (value & lines) | (levels(last_pins) & ~lines);
}

void FlashChip::abandon_frame() {
    for (Launch &past : launches) past = {0, NEVER, 0, 0};
    selected = clock_high = steady = false;
    last_pins = CS_N;
    now += 1000 * NANOSECOND;
}

// SplitMix64, which keeps neighbouring seeds apart.
uint32_t FlashChip::random() {
    uint64_t bits = noise += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    return (bits ^ bits >> 27) * 0x94D049BB133111EBu >> 32;
}

void FlashChip::violation(const char *text) {
    if (violation_count == KEPT_VIOLATIONS) return;
    violation_texts[violation_count] = text;
    violation_opcodes[violation_count++] = opcode;
}

uint8_t flash_chip_tick(FlashChip *chip, uint32_t pins) { return chip->tick(pins); }
void flash_chip_abandon_frame(FlashChip *chip) { chip->abandon_frame(); }
void flash_chip_power_up(FlashChip *chip) { chip->power_up(); }
uint32_t flash_chip_size() { return sizeof(FlashChip); }
uint32_t flash_state_size() { return sizeof(FlashState); }
