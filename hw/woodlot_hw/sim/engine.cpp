// Clocks the engine alone, with an ideal memory in place of the flash. See engine.py.

#include <cstdint>
#include <cstring>
#include <random>

#include "Vtop.h"

namespace {

// What the real controller takes at a quarter of the clock rate.
constexpr int FIRST_BYTE_CYCLES = 55;
constexpr int BYTE_CYCLES = 8;
constexpr uint64_t PATIENCE = 1 << 26;

struct Job {
    uint64_t options;
    const uint8_t *flash;
    uint64_t flash_length;
    const uint16_t *codes;
    uint64_t samples, inputs, scores_each;
    uint64_t overlap, stall_percent;
    uint8_t *answers;
    uint64_t *scores, *answered_at;
    uint32_t *readings;
};

struct Bench {
    VerilatedContext context;
    Vtop top{&context};

    void settle() {
        top.clk = 0;
        top.eval();
    }

    void rise() {
        top.clk = 1;
        top.eval();
    }

    void tick() {
        settle();
        rise();
    }
};

} // namespace

extern "C" {

Bench *engine_open() {
    auto *bench = new Bench;
    bench->top.rst = 1;
    bench->tick();
    bench->top.rst = 0;
    return bench;
}

void engine_close(Bench *bench) { delete bench; }

void engine_load(Bench *bench, const uint64_t *words, uint64_t count) {
    bench->top.load___05Fvalid = 1;
    for (uint64_t n = 0; n < count; n++) {
        bench->top.load___05Fpayload = words[n];
        bench->tick();
    }
    bench->top.load___05Fvalid = 0;
    while (!bench->top.idle) bench->tick();
}

// Returns whether every sample was answered and the engine came to rest.
bool engine_run(Bench *bench, const Job *job) {
    Vtop &top = bench->top;
    std::minstd_rand chance;
    const auto goes = [&] { return chance() % 100 >= job->stall_percent; };
    uint64_t sent = 0, answered = 0, scored = 0, address = 0, due = UINT64_MAX, progress = 0;
    top.options = job->options;

    for (uint64_t cycle = 0; answered < job->samples || !top.idle; cycle++) {
        if (cycle - progress > PATIENCE) return false;
        const bool may_send = job->overlap || sent % job->inputs || top.idle;
        if (!top.values___05Fvalid && sent < job->samples * job->inputs && may_send && goes()) {
            top.values___05Fvalid = 1;
            top.values___05Fpayload = job->codes[sent];
        }
        top.answers___05Fready = goes();
        top.scores___05Fready = goes();
        top.flash___05Fdata___05Fvalid = cycle >= due;
        top.flash___05Fdata___05Fpayload = address < job->flash_length ? job->flash[address] : 0xFF;
        bench->settle();

        const bool taken = top.values___05Fvalid && top.values___05Fready;
        if (top.answers___05Fvalid && top.answers___05Fready) {
            if (answered == job->samples) return false;
            std::memcpy(job->readings + answered * sizeof top.readings / sizeof(uint32_t),
                        top.readings.data(), sizeof top.readings);
            job->answers[answered] = top.answers___05Fpayload;
            job->answered_at[answered++] = progress = cycle;
        }
        if (top.scores___05Fvalid && top.scores___05Fready) {
            if (scored == job->samples * job->scores_each) return false;
            job->scores[scored++] = top.scores___05Fpayload;
        }
        if (top.flash___05Fdata___05Fvalid && top.flash___05Fdata___05Fready) {
            address++;
            due += BYTE_CYCLES;
        }
        if (top.flash___05Fstop) due = UINT64_MAX;
        if (top.flash___05Fstart) {
            address = top.flash___05Faddress;
            due = cycle + FIRST_BYTE_CYCLES;
        }
        bench->rise();
        if (taken) {
            top.values___05Fvalid = 0;
            sent++;
        }
    }
    return scored == job->samples * job->scores_each;
}
}
