#include "cutter.h"

struct cutter cutter;

static struct {
    const struct stream_settings *settings;
    uint32_t readings, repeats;
    /* The movement under way, or the latest loud frame of a sliding window. */
    bool active, loud;
    uint32_t first, last;
    /* The frame that ends the next window, and what windows have answered. */
    uint32_t due, answer, run, held;
    int32_t levels[STREAM_MAX_READINGS];
    int16_t previous[STREAM_MAX_READINGS];
} state;

static void forget_answers(void) {
    state.answer = state.held = STREAM_NO_OUTPUT;
    state.run = 0;
}

bool cutter_start(const struct stream_settings *settings, uint32_t readings) {
    cutter = (struct cutter){0};
    state.settings = settings;
    state.readings = readings;
    state.active = state.loud = false;
    state.due = settings->longest - 1u;
    forget_answers();
    return readings && readings <= STREAM_MAX_READINGS && settings->longest &&
           settings->smoothing <= STREAM_MAX_SMOOTHING && settings->step <= settings->longest;
}

static uint32_t magnitude(int32_t value) { return (uint32_t)(value < 0 ? -value : value); }

/* Returns the frame's activity, and counts its repeats. */
static uint32_t measure(const int16_t *frame, bool *clipped) {
    const struct stream_settings *settings = state.settings;
    uint32_t activity = 0, smoothing = settings->smoothing, limit = settings->limit;
    bool repeated = cutter.frames != 0;
    for (uint32_t n = 0; n < state.readings; n++) {
        int32_t reading = frame[n];
        repeated &= reading == state.previous[n];
        state.previous[n] = frame[n];
        *clipped |= limit && magnitude(reading) >= limit;
        if (!(settings->watched[n / 8] >> n % 8 & 1)) continue;
        if (!settings->absolute) {
            if (!cutter.frames) state.levels[n] = reading * (1 << smoothing);
            reading -= state.levels[n] >> smoothing;
            state.levels[n] += reading;
        }
        activity += magnitude(reading);
    }
    state.repeats = repeated ? state.repeats + 1 : 0;
    return activity;
}

static bool is_stuck(uint32_t now) {
    const struct stream_settings *settings = state.settings;
    if (!settings->frozen || !state.repeats) return false;
    /* Nothing real goes from moving to perfectly still in one frame. */
    bool froze = state.active && state.repeats >= settings->pause && state.repeats >= now - state.last;
    return froze || state.repeats >= settings->frozen || cutter.fault == FAULT_STUCK;
}

void cutter_spoil(uint32_t fault) {
    cutter.fault = fault;
    cutter.ready.length = cutter.planned.length = 0;
    state.active = !state.settings->step;
    state.loud = false;
    state.last = cutter.frames - 1;
    state.due = state.last + state.settings->longest;
    forget_answers();
}

static void follow_movement(uint32_t now, uint32_t activity) {
    const struct stream_settings *settings = state.settings;
    cutter.planned.length = 0;
    if (activity > settings->quiet) {
        if (!state.active) state.active = true, state.loud = false, state.first = now;
        state.last = now;
        if (cutter.fault) return;
        cutter.stirred = !state.loud && activity > settings->loud;
        state.loud |= cutter.stirred;
        if (state.loud && now - state.first >= settings->longest) cutter.fault = FAULT_TOO_LONG;
    } else if (state.active) {
        uint32_t length = state.last - state.first + 1;
        if (!cutter.fault && state.loud && length >= settings->shortest)
            cutter.planned = (struct cut){state.first, length};
        if (now - state.last < settings->pause) return;
        cutter.ready = cutter.planned;
        cutter.fault = FAULT_NONE;
        state.active = false;
    }
}

static void slide_window(uint32_t now, uint32_t activity) {
    const struct stream_settings *settings = state.settings;
    if (activity > settings->loud) state.loud = true, state.last = now;
    if (now == state.due) {
        cutter.fault = FAULT_NONE;
        state.loud &= now - state.last < settings->longest;
        if (state.loud) cutter.ready = (struct cut){now + 1 - settings->longest, settings->longest};
        else forget_answers();
        state.due += settings->step;
    }
    cutter.planned = (struct cut){state.due + 1 - settings->longest, settings->longest};
}

void cutter_push(const int16_t *frame, uint32_t fault) {
    bool clipped = false;
    uint32_t activity = measure(frame, &clipped), now = cutter.frames++;
    cutter.ready.length = 0;
    cutter.stirred = false;
    if (!fault) fault = clipped ? FAULT_CLIPPING : is_stuck(now) ? FAULT_STUCK : FAULT_NONE;
    if (fault) cutter_spoil(fault);
    else if (state.settings->step) slide_window(now, activity);
    else follow_movement(now, activity);
}

bool cutter_accepts(uint32_t output) {
    const struct stream_settings *settings = state.settings;
    if (settings->step) {
        state.run = output == state.answer ? state.run + 1 : 1;
        state.answer = output;
        if (state.run < settings->agree || output == state.held) return false;
        state.held = output;
    }
    return output != settings->none;
}
