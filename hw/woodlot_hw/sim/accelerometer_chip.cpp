// An ADXL362 at its pins, replaying a recording.
//
// It is stricter than the chip: every slip is recorded, and so is any use of what is not modelled.
// Registers and commands are as in the Zephyr project's driver; the clock's limits are Digilent's.
#include <stdint.h>

namespace {

using Nanoseconds = int64_t;
constexpr Nanoseconds SECOND = 1000'000'000;
constexpr Nanoseconds SHORTEST_HALF_CLOCK = 100, LONGEST_CLOCK_HIGH = 500;
constexpr Nanoseconds SELECT_MARGIN = 100, DATA_SETUP = 20, CLOCK_TO_DATA = 60;
constexpr Nanoseconds RESET_TIME = 1000'000;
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
    // Returns MISO, and INT1 above it. A line that the chip does not drive is pulled up.
    uint8_t tick(uint32_t pins) {
        cycle++;
        if (uint32_t changed = pins ^ CS_N ^ last_away) {
            last_away = pins ^ CS_N;
            if (changed & MOSI) mosi_changed = cycle;
            if (changed & CS_N) pins & CS_N ? deselect(pins) : select(pins);
            if (changed & SCLK && selected) pins & SCLK ? rise(pins & MOSI) : fall();
        }
        if (measuring && cycle >= due) sample();
        bool miso = !selected || (cycle < miso_valid) != (shifting_out >> 7);
        bool raised = interrupts & DATA_READY && ready;
        return miso | (!interrupts || raised != bool(interrupts & INT_LOW)) << 1;
    }

    void forget() { selected = false, last_away = 0; }

  private:
    int64_t cycle, due, miso_valid, last_edge, mosi_changed, reset_over;
    uint32_t last_away, bits, settling;
    uint8_t shifting_in, shifting_out, command, address, interrupts, filter;
    int16_t newest[AXES], held[AXES];
    bool selected, ready;

    int64_t cycles(Nanoseconds time) const { return (time * clock_hz + SECOND - 1) / SECOND; }
    int64_t period() const { return cycles(SLOWEST_PERIOD >> (filter & RATE_MASK)); }

    void require(bool condition, const char *violation) {
        if (!condition && violation_count < KEPT_VIOLATIONS) violations[violation_count++] = violation;
    }

    void edge(Nanoseconds least, const char *violation) {
        require(cycle - last_edge >= cycles(least), violation);
        last_edge = cycle;
    }

    void select(uint32_t pins) {
        require(!(pins & SCLK), "the accelerometer was selected with its clock high");
        require(cycle >= reset_over, "the accelerometer was selected during its reset");
        edge(DATA_SETUP, "the accelerometer was not deselected for long enough");
        selected = true, bits = 0, shifting_out = 0;
        for (int axis = 0; axis < AXES; axis++) held[axis] = newest[axis];
    }

    void deselect(uint32_t pins) {
        if (!selected) return;
        require(!(pins & SCLK) && bits % 8 == 0 && bits >= 24, "an accelerometer command was cut short");
        edge(SELECT_MARGIN, "the accelerometer was deselected too soon after its clock");
        selected = false;
        if (!timed) due = cycle + cycles(HURRIED_PERIOD);
    }

    void rise(bool mosi) {
        edge(SHORTEST_HALF_CLOCK, "the accelerometer's clock rose too soon");
        require(cycle - mosi_changed >= cycles(DATA_SETUP), "MOSI changed just before the clock");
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
        if (is_data(address)) return uint8_t(held[(address - DATA) / 2] >> (address - DATA) % 2 * 8);
        return address == STATUS ? ready : address == FILTER_CTL ? filter : 0;
    }

    static bool is_data(uint8_t at) { return at >= DATA && at < DATA + DATA_BYTES; }

    void finish_reading(uint8_t at) {
        require(at < sizeof IDENTITY || is_data(at) || at == STATUS || at == FILTER_CTL,
                "an accelerometer register that is not modelled was read");
        if (!is_data(at)) return;
        require(uint32_t(at - DATA) == bits / 8 - 3,
                "the accelerometer's axes were not read in one burst");
        if (at == DATA) ready = false;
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
        if ((!timed && (ready || selected)) || (!settling && next == count)) return;
        for (int axis = 0; axis < AXES; axis++) newest[axis] = settling ? NONSENSE : samples[next][axis];
        settling ? settling-- : next++;
        missed += ready;
        ready = true, due = cycle + period();
    }
};

extern "C" {
uint32_t accelerometer_size() { return sizeof(Accelerometer); }
uint8_t accelerometer_tick(Accelerometer *chip, uint32_t pins) { return chip->tick(pins); }
void accelerometer_forget(Accelerometer *chip) { chip->forget(); }
}
