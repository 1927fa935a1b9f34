/* A recording's codes: each reading is scaled to 16 bits, then averaged over equal parts. */
#include <float.h>

#include "woodlot_model.h"

#define CHANNELS {{scaling.sources|length}}
#define FRAMES {{scaling.frames}}
#define MAX_CODE 0xFFFF

_Static_assert(DBL_MANT_DIG >= 53, "codes are exact only if double has 64 bits");

static const struct channel {
    uint32_t reading;
    double gain;
    int64_t offset;
} channels[CHANNELS] = {
{% for reading in scaling.sources %}
    { {{reading}}, 0x1p{{scaling.shifts[loop.index0]}}, {{scaling.offsets[loop.index0]}} },
{% endfor %}
};

static uint32_t code_of(const struct channel *channel, const float *frame) {
    double scaled = (double)frame[channel->reading] * channel->gain;
    if (scaled <= (double)-channel->offset) return 0;
    if (scaled >= (double)(MAX_CODE - channel->offset)) return MAX_CODE;
    int64_t whole = (int64_t)scaled;
    return (uint32_t)(whole - ((double)whole > scaled) + channel->offset);
}

bool woodlot_encode(const float *recording, uint32_t length, uint16_t codes[WOODLOT_CODES]) {
    if (length == 0) return false;
    for (uint64_t n = 0; n < (uint64_t)length * WOODLOT_FEATURES; n++)
        if (!(recording[n] >= -FLT_MAX && recording[n] <= FLT_MAX)) return false;

    /* Counting each of the recording's frames FRAMES times over, a part is `length` in a row. */
    for (uint64_t part = 0; part < FRAMES; part++) {
        uint64_t first = part * length, end = first + length;
        for (uint32_t c = 0; c < CHANNELS; c++) {
            uint64_t sum = length / 2;
            for (uint64_t frame = first / FRAMES; frame * FRAMES < end; frame++) {
                uint64_t from = frame * FRAMES, to = from + FRAMES;
                uint64_t overlap = (to < end ? to : end) - (from > first ? from : first);
                sum += overlap * code_of(&channels[c], recording + frame * WOODLOT_FEATURES);
            }
            *codes++ = (uint16_t)(sum / length);
        }
    }
    return true;
}
