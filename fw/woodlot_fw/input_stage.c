#include "input_stage.h"

#include "flash_port.h"
#include "format/gestures.h"
#include "format/scaling.h"
#include "workspace.h"

static uint16_t *const history = workspace.stream.history, *const averages = workspace.stream.averages;

static struct {
    struct scaling_header shape;
    struct {
        int32_t offset;
        uint8_t reading;
        int8_t shift;
    } scales[GESTURES_MAX_CHANNELS];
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
        stage.scales[channel].offset = scale.offset;
        stage.scales[channel].reading = (uint8_t)scale.reading;
        stage.scales[channel].shift = (int8_t)scale.shift;
    }
    return stage.shape.readings;
}

void input_stage_start(void) { stage.row = stage.frames = stage.cut.length = 0; }

void input_stage_push(const int16_t *frame) {
    uint16_t *codes = history + stage.row * stage.shape.channels;
    for (uint32_t channel = 0; channel < stage.shape.channels; channel++) {
        int32_t code = frame[stage.scales[channel].reading], shift = stage.scales[channel].shift;
        code = shift < 0 ? code >> -shift : (int32_t)((uint32_t)code << shift);
        code += stage.scales[channel].offset;
        codes[channel] = code < 0 ? 0 : code > UINT16_MAX ? UINT16_MAX : (uint16_t)code;
    }
    stage.frames++;
    if (++stage.row == stage.rows) stage.row = 0;
}

static const uint16_t *remembered(uint32_t frame) {
    uint32_t age = stage.frames - frame;
    return history + (stage.row - age + (age > stage.row ? stage.rows : 0)) * stage.shape.channels;
}

/* Counting each frame `parts` times over, a part is `length` codes in a row. */
static void average_part(uint32_t part) {
    uint32_t channels = stage.shape.channels, parts = stage.shape.frames, length = stage.cut.length;
    uint32_t sums[GESTURES_MAX_CHANNELS], start = part * length;
    for (uint32_t channel = 0; channel < channels; channel++) sums[channel] = length / 2;
    uint32_t frame = stage.cut.first + start / parts, overlap = parts - start % parts;
    for (uint32_t left = length; left; left -= overlap, overlap = parts) {
        if (overlap > left) overlap = left;
        const uint16_t *codes = remembered(frame++);
        for (uint32_t channel = 0; channel < channels; channel++)
            sums[channel] += overlap * codes[channel];
    }
    uint16_t *codes = averages + part * channels;
    for (uint32_t channel = 0; channel < channels; channel++)
        codes[channel] = (uint16_t)(sums[channel] / length);
}

const uint16_t *input_stage_average(struct cut cut) {
    if (cut.first != stage.cut.first || cut.length != stage.cut.length) stage.cut = cut, stage.parts = 0;
    uint32_t parts = stage.shape.frames, present = (stage.frames - cut.first) * parts;
    while (stage.parts < parts && (stage.parts + 1) * cut.length <= present) average_part(stage.parts++);
    return averages;
}
