// Clocks the simulated SoC beside its chips. board.py calls these functions through ctypes.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>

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

// The chips on the sensors' pins, the user's logic on the port, and an eye on the display.
struct Sensors {
    struct Socket {
        void *chip = nullptr;
        ChipTick tick = nullptr;
    } adcs, accelerometer;
    std::deque<uint32_t> port;
    uint8_t glyphs[8] = {}, gesture_leds = 0;
    bool echo_on = false, frame_waiting = false;
    uint64_t echo_starts = 0;
    // When the latest sample was taken, when the last of the frame now being dealt with was, and
    // how long after that the LEDs last showed a gesture.
    uint64_t sampled = 0, frame_sampled = 0, label_delay = 0;
    bool converting = false, reading = false;

    void before_edge(Vtop &top, uint64_t now) {
        top.probes_echo_clk = top.probes_echo_awake;
        if (top.sensors_port_valid && top.sensors_port_ready) port.pop_front(), frame_sampled = now;
    }

    void after_edge(Vtop &top, uint64_t now) {
        top.sensors_port_valid = !port.empty();
        if (!port.empty()) top.sensors_port_payload = port.front();
        if (top.probes_echo_clk) tick_adcs(top, now);
        if (accelerometer.chip) tick_accelerometer(top, now);
        if (uint8_t lit = ~top.sensors_display_anodes_n)
            glyphs[7 - __builtin_ctz(lit)] = ~top.sensors_display_segments_n;
        if (rose(echo_on, top.probes_echo_on)) echo_starts++;
        if (top.leds >> 4 && top.leds >> 4 != gesture_leds) label_delay = now - frame_sampled;
        gesture_leds = top.leds >> 4;
    }

    void tick_adcs(Vtop &top, uint64_t now) {
        if (rose(converting, !top.sensors_echo_cs_n)) sampled = now;
        if (rose(frame_waiting, top.probes_frame_waiting)) frame_sampled = sampled;
        if (!adcs.chip) return;
        uint32_t pins = top.sensors_echo_tx_p | top.sensors_echo_tx_n << 1 |
                        top.sensors_echo_cs_n << 2 | top.sensors_echo_sclk << 3;
        top.sensors_echo_data = adcs.tick(adcs.chip, pins);
    }

    void tick_accelerometer(Vtop &top, uint64_t now) {
        uint32_t pins = top.sensors_accelerometer_cs_n | top.sensors_accelerometer_sclk << 1 |
                        top.sensors_accelerometer_mosi << 2;
        uint8_t lines = accelerometer.tick(accelerometer.chip, pins);
        if (top.sensors_accelerometer_ready_n && !(lines & 2)) sampled = now;
        if (rose(reading, !top.sensors_accelerometer_cs_n)) frame_sampled = sampled;
        top.sensors_accelerometer_miso = lines & 1;
        top.sensors_accelerometer_ready_n = lines >> 1;
    }

    static bool rose(bool &was, bool is) { return !std::exchange(was, is) && is; }
};

struct Board {
    VerilatedContext context;
    Vtop top{&context};
    void *chip;
    ChipTick chip_tick;
    Sensors sensors;
    uint64_t half_period_ps;
    std::deque<uint8_t> from_host, to_host;
    uint64_t cycles = 0, engine_cycles = 0, resting = 0;
    // The time that a byte takes on the line, if any, and when each direction is next free.
    uint64_t byte_cycles = 0, arrival = 0, departure = 0;
    bool tracing = false;
#if VM_TRACE
    VerilatedFstC waves;
#endif

    const VerilatedVar *ram_bank(int number) {
        const std::string name = "ram_bank" + std::to_string(number);
        for (const auto &[_, scope] : *context.scopeNameMap())
            if (const VerilatedVar *bank = scope->varFind(name.c_str())) return bank;
        return nullptr;
    }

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
        top.clk = top.engine_clk = top.probes_echo_clk = 0;
        offer_byte();
        top.to_host_ready = cycles >= departure;
        settle(2 * cycles);
        bool taken = top.from_host_ready;
        if (top.to_host_valid && top.to_host_ready) {
            to_host.push_back(top.to_host_payload);
            departure = cycles + byte_cycles;
        }
        bool active = top.working || top.from_host_valid || top.to_host_valid || !from_host.empty();
        resting = active || !sensors.port.empty() ? 0 : resting + 1;

        top.clk = 1;
        top.engine_clk = top.engine_awake;
        engine_cycles += top.engine_clk;
        sensors.before_edge(top, cycles);
        settle(2 * cycles++ + 1);
        sensors.after_edge(top, cycles);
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
    // With nothing plugged in, there are only the pull-ups.
    board->top.sensors_echo_data = 7;
    board->top.sensors_accelerometer_miso = board->top.sensors_accelerometer_ready_n = 1;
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

void board_reset(Board *board) {
    board->from_host.clear();
    board->top.from_host_valid = 0;
    board->top.rst = 1;
    for (int n = 0; n < kResetCycles; n++) board->cycle();
    board->top.rst = 0;
    board->to_host.clear();
}

// Where these bytes of the CPU's RAM are kept, or null unless they all lie in one bank.
void *board_ram(Board *board, size_t address, size_t length) {
    for (int number = 0; const VerilatedVar *bank = board->ram_bank(number); number++) {
        if (address + length <= bank->totalSize())
            return static_cast<char *>(bank->datap()) + address;
        if (address < bank->totalSize()) break;
        address -= bank->totalSize();
    }
    return nullptr;
}

// If it may rest, stops early and returns true once nothing more will happen without a byte from
// the host or a sensor. It also stops when the ultrasound starts, so that echoes can be put on.
bool board_run(Board *board, uint64_t cycles, bool may_rest) {
    for (uint64_t starts = board->sensors.echo_starts; cycles; cycles--) {
        board->cycle();
        if (board->sensors.echo_starts != starts) break;
        if (may_rest && board->resting >= kRestCycles) return true;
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

void board_plug(Board *board, bool adcs, void *chip, ChipTick tick) {
    (adcs ? board->sensors.adcs : board->sensors.accelerometer) = {chip, tick};
}

void board_feed_port(Board *board, const uint32_t *payloads, size_t count) {
    board->sensors.port.insert(board->sensors.port.end(), payloads, payloads + count);
}

void board_hurry_sensors(Board *board, bool on) { board->top.probes_hurry = on; }
const uint8_t *board_glyphs(Board *board) { return board->sensors.glyphs; }
bool board_echo_on(Board *board) { return board->sensors.echo_on; }
uint64_t board_echo_starts(Board *board) { return board->sensors.echo_starts; }
uint64_t board_label_delay(Board *board) { return board->sensors.label_delay; }
}
