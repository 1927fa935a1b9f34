// An ADXL362 at its pins, replaying a recording.
//
// It is stricter than the chip: every slip is recorded, and so is any use of what is not modelled.
// Registers and times are from the data sheet, revision F.
#include <stdint.h>

namespace {

using Nanoseconds = int64_t;
constexpr Nanoseconds SECOND = 1000'000'000;
// The Nexys4's manual asks for 1 to 5 MHz; the chip takes 8. This also covers the select's 100 ns.
constexpr Nanoseconds SHORTEST_HALF_CLOCK = 100, LONGEST_CLOCK_HIGH = 500;
// Table 10. The select needs only 20 ns of hold, and MISO takes 35 ns before pads and wires.
constexpr Nanoseconds SELECT_HOLD = 100, DESELECTED = 20, DATA_SETUP = 20, DATA_HOLD = 20;
constexpr Nanoseconds CLOCK_TO_DATA = 60;
// Twice the "approximately 0.5 ms" that a soft reset takes.
constexpr Nanoseconds RESET_TIME = 1000'000;
// The interrupt may linger so long after the data was read. Untimed, it does so now and then.
constexpr Nanoseconds LINGERING = 80'000;
constexpr int HURRIED_LINGERS_EVERY = 16;
constexpr Nanoseconds SLOWEST_PERIOD = SECOND * 2 / 25;
// Untimed, the next sample comes this long after the last was read.
constexpr Nanoseconds HURRIED_PERIOD = 500;
// The filter takes four periods to settle, and what comes meanwhile is nonsense.
constexpr int SETTLING_SAMPLES = 4;
constexpr int16_t NONSENSE = 1234;

constexpr uint8_t WRITE = 0x0A, READ = 0x0B;
constexpr uint8_t IDENTITY[] = {0xAD, 0x1D, 0xF2};
constexpr uint8_t STATUS = 0x0B, DATA = 0x0E, DATA_BYTES = 6, SOFT_RESET = 0x1F, RESET_KEY = 0x52;
constexpr uint8_t INTMAP1 = 0x2A, FILTER_CTL = 0x2C, POWER_CTL = 0x2D;
constexpr uint8_t INT_LOW = 0x80, DATA_READY = 0x01, MEASURE = 0x02, RANGE_8G = 2, RATE_MASK = 7;
constexpr uint32_t CS_N = 1, SCLK = 2, MOSI = 4;
constexpr int AXES = 3, KEPT_VIOLATIONS = 16;

}  // namespace

// What Python sets and reads. accelerometer_chip.py describes the fields, in the same order.
struct AccelerometerState {
    const int16_t (*samples)[AXES];
    int64_t count, next, measuring, missed, clock_hz, timed, violation_count;
    const char *violations[KEPT_VIOLATIONS];
};

class Accelerometer : public AccelerometerState {
  public:
    // Returns MISO, and INT1 above it. With no interrupt mapped, INT1 keeps its last level.
    uint8_t tick(uint32_t pins) {
        cycle++;
        if (uint32_t changed = pins ^ CS_N ^ last_away) {
            last_away = pins ^ CS_N;
            if (changed & MOSI) change_mosi();
            if (changed & CS_N) pins & CS_N ? deselect(pins) : select(pins);
            if (changed & SCLK) require(selected, "the accelerometer's clock ran with no select");
            if (changed & SCLK && selected) pins & SCLK ? rise(pins & MOSI) : fall();
        }
        if (measuring && cycle >= due) sample();
        bool miso = !selected || (cycle < miso_valid) != (shifting_out >> 7);
        bool raised = ready || cycle < lingers_until;
        if (interrupts & DATA_READY) int1_low = raised == bool(interrupts & INT_LOW);
        return miso | !int1_low << 1;
    }

    void forget() { selected = false, last_away = 0; }

  private:
    int64_t cycle, due, miso_valid, last_edge, rose, mosi_changed, reset_over, lingers_until;
    uint32_t last_away, bits, settling;
    uint8_t shifting_in, shifting_out, command, address, interrupts, filter;
    int16_t axes[AXES];
    bool selected, ready, int1_low;

    int64_t cycles(Nanoseconds time) const { return (time * clock_hz + SECOND - 1) / SECOND; }
    int64_t period() const { return cycles(SLOWEST_PERIOD >> (filter & RATE_MASK)); }

    void require(bool condition, const char *violation) {
        if (!condition && violation_count < KEPT_VIOLATIONS) violations[violation_count++] = violation;
    }

    void edge(Nanoseconds least, const char *violation) {
        require(cycle - last_edge >= cycles(least), violation);
        last_edge = cycle;
    }

    void change_mosi() {
        require(!selected || cycle - rose >= cycles(DATA_HOLD), "MOSI changed just after the clock");
        mosi_changed = cycle;
    }

    void select(uint32_t pins) {
        require(!(pins & SCLK), "the accelerometer was selected with its clock high");
        require(cycle >= reset_over, "the accelerometer was selected during its reset");
        edge(DESELECTED, "the accelerometer was not deselected for long enough");
        selected = true, bits = 0, shifting_out = 0;
    }

    void deselect(uint32_t pins) {
        if (!selected) return;
        require(!(pins & SCLK) && bits % 8 == 0 && bits >= 24, "an accelerometer command was cut short");
        edge(SELECT_HOLD, "the accelerometer was deselected too soon after its clock");
        selected = false;
        if (!timed) due = (lingers_until > cycle ? lingers_until : cycle) + cycles(HURRIED_PERIOD);
    }

    void rise(bool mosi) {
        edge(SHORTEST_HALF_CLOCK, "the accelerometer's clock rose too soon");
        require(cycle - mosi_changed >= cycles(DATA_SETUP), "MOSI changed just before the clock");
        rose = cycle;
        shifting_in = uint8_t(shifting_in << 1 | mosi);
        if (++bits % 8) return;
        if (bits == 8) command = shifting_in;
        else if (bits == 16) address = shifting_in;
        else if (command == WRITE) write(address++, shifting_in);
        else finish_reading(address++);
        require(command == READ || command == WRITE, "an accelerometer command is not modelled");
    }

    void fall() {
        require(cycle - last_edge <= cycles(LONGEST_CLOCK_HIGH), "the accelerometer's clock is slow");
        edge(SHORTEST_HALF_CLOCK, "the accelerometer's clock fell too soon");
        if (bits % 8) shifting_out <<= 1;
        else shifting_out = bits >= 16 && command == READ ? peek() : 0;
        miso_valid = cycle + cycles(CLOCK_TO_DATA);
    }

    uint8_t peek() const {
        if (address < sizeof IDENTITY) return IDENTITY[address];
        if (is_data(address)) return uint8_t(axes[(address - DATA) / 2] >> (address - DATA) % 2 * 8);
        return address == STATUS ? ready : address == FILTER_CTL ? filter : 0;
    }

    static bool is_data(uint8_t at) { return at >= DATA && at < DATA + DATA_BYTES; }

    void finish_reading(uint8_t at) {
        require(at < sizeof IDENTITY || is_data(at) || at == STATUS || at == FILTER_CTL,
                "an accelerometer register that is not modelled was read");
        if (!is_data(at)) return;
        require(uint32_t(at - DATA) == bits / 8 - 3,
                "the accelerometer's axes were not read in one burst");
        require(ready || at != DATA, "the accelerometer was read with no new sample");
        ready = false;
        if (timed || next % HURRIED_LINGERS_EVERY == 1) lingers_until = cycle + cycles(LINGERING);
    }

    void write(uint8_t at, uint8_t value) {
        require(!measuring || at == POWER_CTL || at == SOFT_RESET,
                "the accelerometer was configured while measuring");
        if (at == SOFT_RESET && value == RESET_KEY) {
            measuring = ready = interrupts = 0, filter = 0x13;
            reset_over = cycle + cycles(RESET_TIME);
        } else if (at == INTMAP1 && !(value & ~(INT_LOW | DATA_READY))) {
            interrupts = value;
        } else if (at == FILTER_CTL && (value & RATE_MASK) <= 5 && !(value & 0x28)) {
            filter = value;
        } else if (at == POWER_CTL && !(value & ~MEASURE)) {
            measuring = value, next = 0, settling = SETTLING_SAMPLES, due = cycle + period();
            require(!measuring || filter >> 6 == RANGE_8G, "recordings are of the 8 g range alone");
        } else {
            require(false, "an accelerometer setting is not modelled");
        }
    }

    void sample() {
        // A sample that comes during a command waits for its end.
        if (selected || (!timed && ready) || (!settling && next == count)) return;
        for (int axis = 0; axis < AXES; axis++) axes[axis] = settling ? NONSENSE : samples[next][axis];
        settling ? settling-- : next++;
        missed += ready;
        ready = true, due += period();
    }
};

extern "C" {
uint32_t accelerometer_size() { return sizeof(Accelerometer); }
uint8_t accelerometer_tick(Accelerometer *chip, uint32_t pins) { return chip->tick(pins); }
void accelerometer_forget(Accelerometer *chip) { chip->forget(); }
}
