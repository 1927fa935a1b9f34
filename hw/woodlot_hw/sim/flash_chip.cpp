// The chip's protocol: a frame, clock by clock. It knows only the commands that woodlot may send.
#include "flash_chip.h"

namespace {
enum Opcode : uint8_t {
    WRITE_STATUS = 0x01,
    PROGRAM = 0x02,
    READ = 0x03,
    WRITE_DISABLE = 0x04,
    READ_STATUS = 0x05,
    WRITE_ENABLE = 0x06,
    CLEAR_ERRORS = 0x30,
    WRITE_CONFIGURATION = 0x31,
    READ_CONFIGURATION = 0x35,
    VOLATILE_ENABLE = 0x50,
    READ_ID = 0x9F,
    WAKE = 0xAB,
    ERASE = 0xD8,
    QUAD_READ = 0xEB,
    LEAVE = 0xFF,
};

constexpr uint8_t HOLD_LINE = 0b1000;
constexpr Picoseconds WAKE_TIME = 5000 * NANOSECOND;
constexpr Picoseconds WRITE_GAP = 50 * NANOSECOND;
// Dummy clocks of EB by Spansion's latency code.
constexpr unsigned SPANSION_DUMMY[] = {4, 4, 5, 1};
}  // namespace

void FlashChip::enter(Phase next, unsigned bits) {
    phase = next;
    bits_left = bits;
    word = 0;
}

void FlashChip::refuse(const char *text) {
    violation(text);
    enter(Phase::IGNORED);
}

void FlashChip::select() {
    frame_clocks = count = needed_lines = 0;
    all_ones = true;
    width = continuous ? 4 : 1;
    opcode = continuous ? QUAD_READ : 0;
    enter(continuous ? Phase::ADDRESS : Phase::OPCODE, continuous ? 24 : 8);
}

void FlashChip::rise(uint8_t value, uint8_t driven) {
    ++frame_clocks;
    needed_lines = 0;
    if (phase == Phase::IGNORED) return;
    if (!quad_enabled() && !(value & driven & HOLD_LINE)) return refuse("HOLD# is not driven high");
    if (phase == Phase::OUTPUT) return;
    if (phase == Phase::COMPLETE) return refuse("a clock too many cancelled the command");
    if (phase == Phase::DUMMY) {
        all_ones = false;
        if (--bits_left == 0) begin_data();
        return;
    }

    needed_lines = width == 4 ? 0b1111 : 0b0001;
    if (needed_lines & ~driven) violation("the chip read a line that nothing drives");
    all_ones &= (value & needed_lines) == needed_lines;
    word = word << width | (value & needed_lines);
    if ((bits_left -= width) != 0) return;

    if (phase == Phase::OPCODE) {
        opcode = word;
        decode();
    } else if (phase == Phase::ADDRESS) {
        address = word % size;
        if (opcode == QUAD_READ) enter(Phase::MODE, 8);
        else begin_data();
    } else if (phase == Phase::MODE) {
        continuous = can_continue && (id[0] == WINBOND ? (word & 0x30) == 0x20 : word >> 4 == 0xA);
        enter(Phase::DUMMY, id[0] == SPANSION ? SPANSION_DUMMY[configuration >> 6] : 4);
    } else {
        if (count == page) return refuse("more than a page of data");
        input[count++] = word;
        enter(Phase::INPUT, 8);
    }
}

bool FlashChip::knows_opcode() const {
    switch (opcode) {
    case WRITE_STATUS: case PROGRAM: case READ: case WRITE_DISABLE: case READ_STATUS:
    case WRITE_ENABLE: case READ_ID: case WAKE: case ERASE: case LEAVE:
        return true;
    // Others ignore it, or take it for "resume" with nothing suspended.
    case CLEAR_ERRORS:
        return true;
    case QUAD_READ:
        return id[0] == SPANSION || id[0] == WINBOND || id[0] == ISSI;
    case READ_CONFIGURATION:
        return id[0] == SPANSION || id[0] == WINBOND;
    case WRITE_CONFIGURATION: case VOLATILE_ENABLE:
        return id[0] == WINBOND;
    }
    return false;
}

void FlashChip::decode() {
    // These must be sent blind, before anything can be known of the chip's state.
    const bool blind = opcode == LEAVE || opcode == WAKE;
    if (id[0] == ISSI && opcode == READ_CONFIGURATION) return refuse("the chip went into QPI mode");
    if (!knows_opcode()) return refuse("the chip has no such command");
    if (!blind && (asleep || now < awake_at)) return refuse("the chip is asleep");
    if (!blind && busy() && opcode != READ_STATUS && opcode != CLEAR_ERRORS)
        return refuse("the chip is busy");
    if (opcode == QUAD_READ && !quad_enabled()) return refuse("quad mode is off");

    if (opcode == QUAD_READ) width = 4;
    if (opcode == QUAD_READ || opcode == READ || opcode == PROGRAM || opcode == ERASE)
        enter(Phase::ADDRESS, 24);
    else
        begin_data();
}

void FlashChip::begin_data() {
    switch (opcode) {
    case READ: case QUAD_READ: case READ_STATUS: case READ_CONFIGURATION: case READ_ID:
        return enter(Phase::OUTPUT);
    case PROGRAM: case WRITE_STATUS: case WRITE_CONFIGURATION:
        return enter(Phase::INPUT, 8);
    default:
        return enter(Phase::COMPLETE);
    }
}

uint8_t FlashChip::next_byte() {
    switch (opcode) {
    case READ_STATUS: return status | (busy() ? BUSY | WRITE_ENABLED : 0);
    case READ_CONFIGURATION: return configuration;
    case READ_ID: return count < sizeof id ? id[count++] : 0;
    default: return cells[address++ & (size - 1)];
    }
}

void FlashChip::fall() {
    if (phase != Phase::OUTPUT) return;
    if (bits_left == 0) {
        word = next_byte();
        bits_left = 8;
    }
    bits_left -= width;
    if (width == 4) launch(word >> bits_left & 15, 0b1111);
    else launch((word >> bits_left & 1) << 1, 0b0010);
}

void FlashChip::deselect() {
    const bool whole_bytes = phase == Phase::INPUT && bits_left == 8 && count > 0;
    const bool left_the_mode = frame_clocks == 8 && all_ones;
    if (phase == Phase::COMPLETE || whole_bytes) execute();
    else if (phase != Phase::OUTPUT && phase != Phase::IGNORED && !left_the_mode)
        violation("CS# rose in the middle of a command");
}

void FlashChip::execute() {
    switch (opcode) {
    case WRITE_ENABLE: status |= WRITE_ENABLED; break;
    case WRITE_DISABLE: status &= ~WRITE_ENABLED; break;
    case CLEAR_ERRORS:
        if (id[0] == SPANSION) status &= ~SPANSION_ERRORS;
        break;
    case WAKE:
        if (asleep) awake_at = now + WAKE_TIME;
        asleep = false;
        break;
    case PROGRAM: program(); gap = WRITE_GAP; break;
    case ERASE: erase(); gap = WRITE_GAP; break;
    case WRITE_STATUS: case WRITE_CONFIGURATION: write_registers(); gap = WRITE_GAP; break;
    }
    volatile_write = opcode == VOLATILE_ENABLE;
}
