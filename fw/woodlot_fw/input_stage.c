#include "input_stage.h"

#include "flash_port.h"
#include "format/gestures.h"
#include "format/scaling.h"
#include "workspace.h"

static uint16_t *const history = workspace.stream.history, *const averages = workspace.stream.averages;

struct scale {
    int32_t offset;
    uint8_t reading;
    int8_t shift;
};

static struct {
    struct scaling_header shape;
    struct scale scales[GESTURES_MAX_CHANNELS];
    /* The history is a ring of `rows` frames. The next frame, number `frames`, goes to `row`. */
    uint32_t rows, row, frames;
    /* The cut that is being averaged, and how many of its parts are done. */
    struct cut cut;
    uint32_t parts;
} stage;

uint32_t input_stage_open(uint32_t address, uint32_t length, uint32_t inputs, uint32_t longest) {
    struct channel_scale_bytes {
        uint16_t reading;
        int16_t shift;
        int32_t offset, offset_high;
    } scale;
    if (length < sizeof stage.shape) return 0;
    flash_port_read(address, &stage.shape, sizeof stage.shape);
    uint32_t channels = stage.shape.channels;
    stage.rows = longest + 1;
    if (length != sizeof stage.shape + channels * sizeof scale || channels > GESTURES_MAX_CHANNELS ||
        channels * stage.shape.frames != inputs || inputs > STREAM_SAMPLE_CODES ||
        channels * stage.rows > STREAM_HISTORY_CODES)
        return 0;
    for (uint32_t channel = 0; channel < channels; channel++) {
        flash_port_read(address + sizeof stage.shape + channel * sizeof scale, &scale, sizeof scale);
        if (scale.reading >= stage.shape.readings || scale.offset_high != scale.offset >> 31 ||
            scale.shift > (int)STREAM_MAX_SHIFT || scale.shift < -(int)STREAM_MAX_SHIFT ||
            scale.offset > (int)STREAM_MAX_OFFSET || scale.offset < -(int)STREAM_MAX_OFFSET)
            return 0;
        stage.scales[channel] = (struct scale){scale.offset, (uint8_t)scale.reading, (int8_t)scale.shift};
    }
    return stage.shape.readings;
}

void input_stage_start(void) { stage.row = stage.frames = stage.cut.length = 0; }

void input_stage_push(const int16_t *frame) {
    uint16_t *codes = history + stage.row * stage.shape.channels, *end = codes + stage.shape.channels;
    for (const struct scale *scale = stage.scales; codes != end; scale++) {
        int32_t code = frame[scale->reading];
        code = scale->shift < 0 ? code >> -scale->shift : (int32_t)((uint32_t)code << scale->shift);
        code += scale->offset;
        if ((uint32_t)code > UINT16_MAX) code = code < 0 ? 0 : UINT16_MAX;
        *codes++ = (uint16_t)code;
    }
    stage.frames++;
    if (++stage.row == stage.rows) stage.row = 0;
}

static const uint16_t *remembered(uint32_t frame) {
    uint32_t age = stage.frames - frame;
    return history + (stage.row - age + (age > stage.row ? stage.rows : 0)) * stage.shape.channels;
}

/* Counting each frame `parts` times over, a part is `length` codes in a row. A multiplication takes
 * this CPU over 30 cycles, so the codes are measured from the part's first, which then needs none,
 * and those of the whole frames after it share one. */
static void average_part(uint32_t part) {
    uint32_t channels = stage.shape.channels, parts = stage.shape.frames, length = stage.cut.length;
    uint32_t start = part * length, first = start / parts, last = (start + length - 1) / parts;
    int32_t last_weight = (int32_t)(start + length - last * parts);
    uint32_t ring = stage.rows * channels;
    const uint16_t *firsts = remembered(stage.cut.first + first), *ring_end = history + ring;
    const uint16_t *lasts = remembered(stage.cut.first + last);
    for (uint16_t *code = averages + part * channels, *end = code + channels; code != end; code++) {
        const uint16_t *next = firsts++;
        int32_t base = *next, between = 0;
        for (uint32_t frame = first + 1; frame < last; frame++) {
            next = next < ring_end - channels ? next + channels : next - (ring - channels);
            between += *next - base;
        }
        int32_t excess = (int32_t)length / 2 + last_weight * (*lasts++ - base);
        if (between) excess += (int32_t)parts * between;
        /* Division rounds towards zero, and this must round down. */
        if (excess < 0) excess -= (int32_t)length - 1;
        *code = (uint16_t)(base + excess / (int32_t)length);
    }
}

const uint16_t *input_stage_average(struct cut cut) {
    if (cut.first != stage.cut.first || cut.length != stage.cut.length) stage.cut = cut, stage.parts = 0;
    uint32_t parts = stage.shape.frames, present = (stage.frames - cut.first) * parts;
    while (stage.parts < parts && (stage.parts + 1) * cut.length <= present) average_part(stage.parts++);
    return averages;
}
