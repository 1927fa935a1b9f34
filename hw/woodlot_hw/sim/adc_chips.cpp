// Three AD7476A at their pins, replaying samples in step with the transmitter's bursts.
//
// They are stricter than the chips, and watch the bursts too: every slip is recorded. Limits are
// from the data sheet, revision F: table 4, and the timing examples after it.
#include <stdint.h>

#include "format/ultrasound.h"

namespace {

using Picoseconds = int64_t;
constexpr Picoseconds NANOSECOND = 1000, SECOND = 1000'000'000'000;

constexpr Picoseconds SELECT_TO_CLOCK = 10 * NANOSECOND, DESELECTED = 10 * NANOSECOND;
constexpr Picoseconds CLOCK_PERIOD = 50 * NANOSECOND, SLOWEST_CLOCK_PERIOD = 50'000 * NANOSECOND;
constexpr Picoseconds CONVERSION_PERIOD = 1000 * NANOSECOND;
// The input is tracked from the rise of SCLK that follows so many falls, and needs this long.
constexpr int TRACKING_FALLS = 13;
constexpr Picoseconds ACQUISITION = 250 * NANOSECOND;
// The 36 ns in which the data line is let go, and then the quiet time.
constexpr Picoseconds LAST_CLOCK_TO_SELECT = (36 + 50) * NANOSECOND;
constexpr Picoseconds POWER_UP = 1000 * NANOSECOND;
// The chip's delays, and ours for the FPGA's pads and the wires there and back.
constexpr Picoseconds WIRING = 20 * NANOSECOND;
constexpr Picoseconds SELECT_TO_DATA = 22 * NANOSECOND + WIRING;
constexpr Picoseconds CLOCK_TO_DATA = 40 * NANOSECOND + WIRING;
constexpr int WORD_BITS = 16;

constexpr int CHIPS = ULTRASOUND_RECEIVERS, SAMPLES = ULTRASOUND_PULSE_SAMPLES;
constexpr int BURST_EDGES = 2 * ULTRASOUND_BURST_TICKS / ULTRASOUND_TICKS_PER_CYCLE;
constexpr uint8_t PULLED_UP = (1 << CHIPS) - 1;
constexpr uint16_t NONSENSE = 0x0FFF;
constexpr uint32_t TX_P = 1, TX_N = 2, CS_N = 4, SCLK = 8, AT_REST = CS_N | SCLK;
constexpr int KEPT_VIOLATIONS = 16;

}  // namespace

// What Python sets and reads. adc_chips.py describes the fields, in the same order.
struct AdcState {
    const uint16_t (*words)[SAMPLES][CHIPS];
    int64_t pulses, next_pulse, clock_hz, timed, violation_count;
    const char *violations[KEPT_VIOLATIONS];
};

class AdcChips : public AdcState {
  public:
    uint8_t tick(uint32_t pins) {
        now++;
        if (uint32_t changed = pins ^ AT_REST ^ last_away) {
            last_away = pins ^ AT_REST;
            if (changed & (TX_P | TX_N)) transmit(pins);
            if (changed & SCLK) pins & SCLK ? rise() : fall();
            if (changed & CS_N) pins & CS_N ? deselect() : select(pins);
        }
        if (!selected || falls >= WORD_BITS || !pulses) return PULLED_UP;
        uint8_t bits = 0;
        for (int chip = 0; chip < CHIPS; chip++) {
            bits |= (word[chip] >> (WORD_BITS - 1 - falls) & 1) << chip;
        }
        // Until a bit has settled, it reads wrong.
        bool settling = sooner(launched - 1, falls ? CLOCK_TO_DATA : SELECT_TO_DATA);
        return settling ? bits ^ PULLED_UP : bits;
    }

    void forget() {
        last_away = 0;
        selected = in_pulse = false;
        fell = began = tracking = now - clock_hz;
    }

  private:
    void require(bool kept, const char *text) {
        if (!kept && violation_count < KEPT_VIOLATIONS) violations[violation_count++] = text;
    }

    // Whether less than `limit` has passed since the cycle `then`.
    bool sooner(int64_t then, Picoseconds limit) const {
        return timed && now - then < (limit * clock_hz + SECOND - 1) / SECOND;
    }

    // Whether this is that tick of the pulse, to within two cycles.
    bool on_tick(int64_t tick) const {
        int64_t error = now - burst_began - tick * clock_hz / ULTRASOUND_TICK_HZ;
        return !timed || (error >= -2 && error <= 2);
    }

    void transmit(uint32_t pins) {
        if (pins & TX_P && (!in_pulse || edges > BURST_EDGES)) begin_pulse();
        uint32_t expected = edges == BURST_EDGES ? 0 : edges % 2 ? TX_N : TX_P;
        require(in_pulse && (pins & (TX_P | TX_N)) == expected, "the burst is not in antiphase");
        require(on_tick(edges * ULTRASOUND_TICKS_PER_CYCLE / 2), "the burst is not at 40 kHz");
        edges++;
    }

    void begin_pulse() {
        if (in_pulse) {
            require(conversions == SAMPLES, "a pulse had too few conversions");
            require(on_tick(ULTRASOUND_PULSE_TICKS), "the bursts are not evenly spaced");
        }
        in_pulse = true;
        burst_began = now;
        edges = conversions = 0;
        if (!pulses) return;
        int64_t repeated = pulses < ULTRASOUND_HOP ? pulses : ULTRASOUND_HOP;
        int64_t index = next_pulse++;
        if (index >= pulses) index = pulses - repeated + (index - pulses) % repeated;
        __builtin_memcpy(pulse, words[index], sizeof pulse);
    }

    void select(uint32_t pins) {
        require(pins & SCLK, "CS# fell while SCLK was low");
        if (awake) {
            require(!sooner(fell, LAST_CLOCK_TO_SELECT), "the quiet time was too short");
            require(!sooner(deselected, DESELECTED), "CS# was high for too short a time");
            require(!sooner(tracking, ACQUISITION), "the input had no time to be acquired");
            require(!sooner(began, CONVERSION_PERIOD), "conversions came faster than 1 MS/s");
        }
        // One conversion more than a pulse has is the one that begins a new run.
        if (conversions == SAMPLES) in_pulse = false;
        // The chips may start powered down, and then their first conversion only wakes them.
        if (!awake) woken = now;
        bool valid = in_pulse && awake && !sooner(woken, POWER_UP);
        for (int chip = 0; chip < CHIPS; chip++) {
            word[chip] = valid ? pulse[conversions][chip] : NONSENSE;
        }
        if (in_pulse) {
            int gate = conversions / ULTRASOUND_TICKS_PER_CYCLE;
            int tick = ULTRASOUND_FIRST_GATE_TICK + gate * ULTRASOUND_GATE_TICKS +
                       conversions++ % ULTRASOUND_TICKS_PER_CYCLE;
            require(edges > BURST_EDGES, "a conversion began before the burst had ended");
            require(on_tick(tick), "a conversion was not at its gate's time");
        }
        selected = awake = true;
        launched = began = now;
        falls = 0;
    }

    void fall() {
        require(selected, "SCLK ran without CS#");
        require(falls < WORD_BITS, "a conversion had more than 16 clocks");
        if (falls) {
            int64_t period = now - fell, low = rose - fell;
            require(!sooner(fell, CLOCK_PERIOD), "SCLK was faster than 20 MHz");
            require(!timed || sooner(fell, SLOWEST_CLOCK_PERIOD), "SCLK was slower than 20 kHz");
            require(!timed || (5 * low >= 2 * period && 5 * low <= 3 * period),
                    "SCLK was not low for 40 to 60% of its period");
        } else {
            require(!sooner(launched, SELECT_TO_CLOCK), "SCLK fell too soon after CS#");
        }
        falls++;
        fell = launched = now;
    }

    void rise() {
        rose = now;
        if (falls == TRACKING_FALLS) tracking = now;
    }

    void deselect() {
        require(falls >= WORD_BITS, "CS# rose before the 16th clock");
        selected = false;
        deselected = now;
    }

    // Times are in cycles of the fabric. Pins are kept as their difference from rest.
    int64_t now, burst_began, began, launched, fell, rose, tracking, deselected, woken;
    uint32_t last_away;
    int edges, conversions, falls;
    bool in_pulse, selected, awake;
    uint16_t pulse[SAMPLES][CHIPS], word[CHIPS];
};

extern "C" {
// `pins` is tx_p | tx_n << 1 | cs_n << 2 | sclk << 3, as they stand after a rising clock edge.
// Returns what the next edge finds on the data lines.
uint8_t adc_chips_tick(AdcChips *chips, uint32_t pins) { return chips->tick(pins); }
void adc_chips_forget(AdcChips *chips) { chips->forget(); }
// The chips are this many zero bytes, with their AdcState filled in.
uint32_t adc_chips_size() { return sizeof(AdcChips); }
}
