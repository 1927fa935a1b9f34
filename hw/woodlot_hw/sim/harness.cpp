// Clocks the simulated SoC beside its flash chip. board.py calls these functions through ctypes.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>

#include "Vtop.h"
#include "verilated.h"
#include "verilated_syms.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

namespace {

using ChipTick = uint8_t (*)(void *chip, uint32_t pins);

// Longer than the SoC takes to go from a frame's last byte, or from reset, to being at work.
constexpr uint64_t kRestCycles = 256;
constexpr int kResetCycles = 4;

struct Board {
    VerilatedContext context;
    Vtop top{&context};
    void *chip;
    ChipTick chip_tick;
    uint64_t half_period_ps;
    std::deque<uint8_t> from_host, to_host;
    uint64_t cycles = 0, engine_cycles = 0, resting = 0;
    // The time that a byte takes on the line, if any, and when each direction is next free.
    uint64_t byte_cycles = 0, arrival = 0, departure = 0;
    bool tracing = false;
#if VM_TRACE
    VerilatedFstC waves;
#endif

    void settle(uint64_t half_periods) {
        top.eval();
#if VM_TRACE
        if (tracing) waves.dump(half_periods * half_period_ps);
#endif
    }

    // A timed line does not wait: as in the UART, a byte is lost if the last has not been taken.
    void offer_byte() {
        if (from_host.empty() || cycles < arrival || (top.from_host_valid && !byte_cycles)) return;
        if (!top.from_host_valid) top.from_host_payload = from_host.front();
        top.from_host_valid = 1;
        from_host.pop_front();
        arrival = cycles + byte_cycles;
    }

    void cycle() {
        top.clk = top.engine_clk = 0;
        offer_byte();
        top.to_host_ready = cycles >= departure;
        settle(2 * cycles);
        bool taken = top.from_host_ready;
        if (top.to_host_valid && top.to_host_ready) {
            to_host.push_back(top.to_host_payload);
            departure = cycles + byte_cycles;
        }
        bool active = top.working || top.from_host_valid || top.to_host_valid || !from_host.empty();
        resting = active ? 0 : resting + 1;

        top.clk = 1;
        top.engine_clk = top.engine_awake;
        engine_cycles += top.engine_clk;
        settle(2 * cycles++ + 1);
        if (taken) top.from_host_valid = 0;
        top.flash_dq_i = chip_tick(
            chip, top.flash_dq_o | top.flash_dq_oe << 4 | top.flash_sck << 8 | top.flash_cs_n << 9);
    }
};

}  // namespace

extern "C" {

Board *board_open(void *chip, ChipTick chip_tick, uint64_t half_period_ps, const char *trace) {
    Board *board = new Board;
    board->chip = chip;
    board->chip_tick = chip_tick;
    board->half_period_ps = half_period_ps;
    board->top.timer_pace = 1;
#if VM_TRACE
    board->context.traceEverOn(true);
    board->top.trace(&board->waves, 99);
    board->waves.open(trace);
#endif
    return board;
}

void board_close(Board *board) {
#if VM_TRACE
    board->waves.close();
#endif
    delete board;
}

// Returns whether the RAM was found.
bool board_reset(Board *board, const void *firmware, size_t length) {
    board->from_host.clear();
    board->top.from_host_valid = 0;
    board->top.rst = 1;
    for (int n = 0; n < kResetCycles; n++) board->cycle();
    board->top.rst = 0;
    board->to_host.clear();
    for (const auto &[name, scope] : *board->context.scopeNameMap()) {
        if (const VerilatedVar *ram = scope->varFind("system_ram")) {
            std::memcpy(ram->datap(), firmware, length);
            return true;
        }
    }
    return false;
}

// Stops early, and returns true, once nothing more will happen without a byte from the host.
bool board_run(Board *board, uint64_t cycles) {
    for (; cycles; cycles--) {
        board->cycle();
        if (board->resting >= kRestCycles) return true;
    }
    return false;
}

void board_send(Board *board, const uint8_t *bytes, size_t length) {
    board->from_host.insert(board->from_host.end(), bytes, bytes + length);
}

size_t board_receive(Board *board, uint8_t *bytes, size_t room) {
    size_t length = std::min(room, board->to_host.size());
    std::copy_n(board->to_host.begin(), length, bytes);
    board->to_host.erase(board->to_host.begin(), board->to_host.begin() + length);
    return length;
}

uint64_t board_cycles(Board *board) { return board->cycles; }
uint64_t board_engine_cycles(Board *board) { return board->engine_cycles; }
uint8_t board_leds(Board *board) { return board->top.leds; }
void board_trace(Board *board, bool on) { board->tracing = on; }
void board_line(Board *board, uint64_t byte_cycles) { board->byte_cycles = byte_cycles; }
void board_pace(Board *board, uint16_t pace) { board->top.timer_pace = pace; }
}
