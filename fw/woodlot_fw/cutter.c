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
    /* The readings that are watched, and the level of each. */
    uint32_t watched_count;
    uint8_t watched[STREAM_MAX_READINGS];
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
    state.repeats = state.watched_count = 0;
    forget_answers();
    if (readings > STREAM_MAX_READINGS) return false;
    for (uint32_t n = 0; n < readings; n++)
        if (settings->watched[n / 8] >> n % 8 & 1) state.watched[state.watched_count++] = (uint8_t)n;
    return readings && settings->longest && settings->smoothing <= STREAM_MAX_SMOOTHING &&
           settings->step <= settings->longest;
}

static void start_levels(const int16_t *frame) {
    int32_t gain = state.settings->absolute ? 0 : 1 << state.settings->smoothing;
    for (uint32_t n = 0; n < state.watched_count; n++) state.levels[n] = frame[state.watched[n]] * gain;
}

static uint32_t activity_of(const int16_t *frame) {
    uint32_t activity = 0, smoothing = state.settings->smoothing;
    int32_t following = state.settings->absolute ? 0 : -1, *level = state.levels;
    for (const uint8_t *n = state.watched, *end = n + state.watched_count; n != end; n++, level++) {
        int32_t distance = frame[*n] - (*level >> smoothing);
        *level += distance & following;
        /* Not by the sign bit, which this CPU would shift down one place a cycle. */
        int32_t negative = -(distance < 0);
        activity += (uint32_t)((distance ^ negative) - negative);
    }
    return activity;
}

static bool is_clipped(const int16_t *frame) {
    int32_t limit = state.settings->limit;
    if (!limit) return false;
    for (const int16_t *end = frame + state.readings; frame != end; frame++)
        if (*frame >= limit || *frame <= -limit) return true;
    return false;
}

static void count_repeats(const int16_t *frame, uint32_t now) {
    int32_t changes = !now;
    for (uint32_t n = 0; n < state.readings; n++) {
        changes |= frame[n] ^ state.previous[n];
        state.previous[n] = frame[n];
    }
    state.repeats = changes ? 0 : state.repeats + 1;
}

static bool is_stuck(uint32_t now) {
    const struct stream_settings *settings = state.settings;
    if (!state.repeats) return false;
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
    uint32_t now = cutter.frames++;
    if (!now) start_levels(frame);
    if (state.settings->frozen) count_repeats(frame, now);
    uint32_t activity = activity_of(frame);
    cutter.ready.length = 0;
    cutter.stirred = false;
    if (!fault) fault = is_clipped(frame) ? FAULT_CLIPPING : is_stuck(now) ? FAULT_STUCK : FAULT_NONE;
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
