// What the chip keeps: its cells and its registers, their protection, and writes that are cut.
#include "flash_chip.h"

namespace {
constexpr uint8_t SPANSION_ONE_TIME = 0x3C, WINBOND_ONE_TIME = 0x38;
// Protect from the bottom: in Spansion's second register, and in Winbond's first.
constexpr uint8_t FROM_BOTTOM = 0x20;
constexpr unsigned DEGREES = 5;
}  // namespace

bool FlashChip::busy() const {
    return stuck || now < busy_until || (id[0] == SPANSION && status & SPANSION_ERRORS);
}

bool FlashChip::quad_enabled() const {
    return id[0] == ISSI ? status & ISSI_QUAD : configuration & QUAD;
}

bool FlashChip::is_protected() const {
    const unsigned level = status >> 2 & (id[0] == ISSI ? 15 : 7);
    if (level == 0) return false;
    const uint64_t bytes = uint64_t(id[0] == ISSI ? 0x10000 : size / 64) << (level - 1);
    const uint8_t flags = id[0] == SPANSION ? configuration : status;
    const bool from_bottom = id[0] != ISSI && flags & FROM_BOTTOM;
    return from_bottom ? address < bytes : address + bytes >= size;
}

bool FlashChip::may_write() {
    if (!(status & WRITE_ENABLED)) violation("a write came without a write enable");
    return status & WRITE_ENABLED;
}

// Returns whether the power lasts to the operation's end.
bool FlashChip::begin_operation(Picoseconds duration) {
    status &= ~WRITE_ENABLED;
    busy_until = now + duration;
    return powered = ++operations != cut_at;
}

// The bits of a byte that a cut operation got to: none, a few, half, most or all.
uint8_t FlashChip::torn(unsigned degree) {
    const uint32_t bits = random();
    const uint8_t few = bits & bits >> 8 & bits >> 16 & bits >> 24;
    const uint8_t choices[DEGREES] = {0, few, uint8_t(bits), uint8_t(~few), 0xFF};
    return choices[degree];
}

void FlashChip::program() {
    if (!may_write()) return;
    if (address % page + count > page) return violation("a program ran past the end of its page");
    if (is_protected()) {
        if (id[0] == SPANSION) status |= SPANSION_PROGRAM_ERROR;
        return;
    }
    const bool whole = begin_operation(program_time);
    const unsigned degree = random() % DEGREES;
    for (unsigned i = 0; i < count; ++i)
        cells[address + i] &= input[i] | (whole ? 0 : ~torn(degree));
}

void FlashChip::erase() {
    if (!may_write()) return;
    if (is_protected()) {
        if (id[0] == SPANSION) status |= SPANSION_ERASE_ERROR;
        return;
    }
    uint8_t *const first = cells + address / sector * sector;
    if (begin_operation(erase_time)) {
        __builtin_memset(first, 0xFF, sector);
        return;
    }
    // A chip clears every bit before it sets them, so a cut can move bits either way.
    const unsigned cleared = random() % DEGREES * (random() % 2), set = random() % DEGREES;
    for (uint32_t i = 0; i < sector; ++i) first[i] = (first[i] & ~torn(cleared)) | torn(set);
}

void FlashChip::write_registers() {
    const bool second_only = opcode == 0x31;
    const unsigned most = second_only || id[0] == ISSI ? 1 : 2;
    if (count > most) return violation("a register write ran on into a one-time register");
    if (!volatile_write && !may_write()) return;

    const uint8_t writable = id[0] == SPANSION ? 0x9C : 0xFC;
    const uint8_t first = second_only ? status : input[0];
    uint8_t second = second_only ? input[0] : count == 2 ? input[1] : configuration;
    if (id[0] == SPANSION && count == 1 && quad_enabled()) {
        violation("a one-byte register write turned quad mode off");
        second &= ~QUAD;
    }
    const uint8_t one_time = id[0] == SPANSION ? SPANSION_ONE_TIME : WINBOND_ONE_TIME;
    if (second & ~configuration & one_time) violation("a one-time bit was set");
    if (id[0] == SPANSION && configuration & ~second & one_time) {
        status |= SPANSION_PROGRAM_ERROR;
        return violation("a one-time bit cannot be cleared");
    }

    if (volatile_write) volatile_quad |= second & ~configuration & QUAD;
    else if (!begin_operation(erase_time) && random() % 2) return;
    status = (status & ~writable) | (first & writable);
    configuration = second | (configuration & one_time);
}

void FlashChip::power_up() {
    abandon_frame();
    status &= ~(WRITE_ENABLED | (id[0] == SPANSION ? SPANSION_ERRORS : 0));
    if (volatile_quad) configuration &= ~QUAD;
    continuous = asleep = volatile_write = volatile_quad = false;
    busy_until = cut_at = 0;
    swallowed_clocks = 3;
    powered = true;
}
