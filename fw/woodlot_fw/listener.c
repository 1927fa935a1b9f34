#include "listener.h"

#include "cutter.h"
#include "engine.h"
#include "flash_port.h"
#include "format/glyphs.h"
#include "format/link.h"
#include "format/nodes.h"
#include "format/registers.h"
#include "format/ultrasound.h"
#include "frames.h"
#include "input_stage.h"
#include "model.h"
#include "panel.h"
#include "sensors.h"
#include "soc_config.h"

#define GESTURES_ON_LAMPS 15u

static const uint64_t FAULT_GLYPHS[] = {
    [FAULT_ABSENT] = FAULT_WORD_ABSENT,       [FAULT_STUCK] = FAULT_WORD_STUCK,
    [FAULT_CLIPPING] = FAULT_WORD_CLIPPING,   [FAULT_OVERRUN] = FAULT_WORD_OVERRUN,
    [FAULT_MISSHAPEN] = FAULT_WORD_MISSHAPEN, [FAULT_TOO_LONG] = FAULT_WORD_TOO_LONG,
    [FAULT_MODEL] = FAULT_WORD_MODEL,
};

/* The model that is followed. It has no readings unless it can listen. */
static struct {
    uint32_t checksum, length, readings;
    bool malformed;
    struct stream_settings settings;
} followed;

static struct {
    struct listen watch;
    uint32_t renewed;
    uint32_t sensor, frames, fault;
    bool classifying;
    uint16_t events;
    /* The numbers of the first frame last taken from the link, and of the one expected next. */
    uint32_t link_first, link_next;
} stream;

struct announcement {
    struct reply head;
    struct event event;
    union {
        uint32_t votes[2 * NODES_MAX_OUTPUTS];
        uint8_t frame[STREAM_MAX_READINGS * sizeof(int16_t) + ULTRASOUND_COARSE_CELLS];
    } rest;
};
_Static_assert(sizeof(struct reply) + sizeof(struct announcement) <= LINK_REPLY_BYTES, "no room");

/* Send an event, with so many bytes of the `rest` that is in the event buffer. */
static void announce(struct event event, uint32_t bytes) {
    struct announcement *message = frames_event_buffer();
    message->head = (struct reply){++stream.events, COMMAND_EVENT | LINK_REPLIED, STATUS_OK};
    message->event = event;
    frames_announce(sizeof *message - sizeof message->rest + bytes);
}

static void report_fault(uint32_t fault) {
    if (fault == stream.fault) return;
    stream.fault = fault;
    panel_say(FAULT_GLYPHS[fault], fault ? LAMP_TROUBLE : 0);
    announce((struct event){EVENT_KIND_FAULT, (uint8_t)fault, 0, stream.frames}, 0);
}

static void report_frame(struct frame frame) {
    uint32_t bytes = frame.readings * sizeof *frame.values;
    struct announcement *message = frames_event_buffer();
    __builtin_memcpy(message->rest.frame, frame.values, bytes);
    if (stream.sensor == SENSOR_ULTRASOUND) {
        sensors_map(message->rest.frame + bytes);
        bytes += ULTRASOUND_COARSE_CELLS;
    }
    uint16_t readings = (uint16_t)frame.readings;
    announce((struct event){EVENT_KIND_FRAME, (uint8_t)frame.fault, readings, stream.frames}, bytes);
}

/* With `outputs`, every tree votes and the scores go to `votes`. */
static bool classify(const uint16_t *codes, uint8_t *output, uint32_t *votes, uint32_t outputs) {
    engine_choose(outputs ? SOC_SCHEDULE_ALL : SOC_SCHEDULE_BEST_FIRST, outputs != 0);
    engine_feed(codes, model.header.inputs);
    if (!engine_answer(output, votes, outputs) && !engine_settle()) return true;
    model_load(model.from_flash);
    cutter_spoil(FAULT_MODEL);
    return false;
}

static void recognise(struct cut cut) {
    const uint16_t *codes = input_stage_average(cut);
    uint8_t output;
    if (!classify(codes, &output, 0, 0) || !cutter_accepts(output)) return;
    report_fault(FAULT_NONE);
    uint64_t glyphs;
    flash_port_read(model_address(SECTION_STREAM) + sizeof followed.settings + output * sizeof glyphs,
                    &glyphs, sizeof glyphs);
    panel_say(glyphs, (output % GESTURES_ON_LAMPS + 1) << REGISTERS_GESTURE_LAMP);

    uint32_t outputs = stream.watch.token ? model.header.outputs : 0;
    struct announcement *message = frames_event_buffer();
    if (outputs && !classify(codes, &output, message->rest.votes, outputs)) return;
    announce((struct event){EVENT_KIND_GESTURE, output, (uint16_t)cut.length, cut.first},
             outputs * sizeof(uint64_t));
}

static void take(struct frame frame) {
    if (stream.classifying && frame.readings && frame.readings != followed.readings)
        frame = (struct frame){.fault = FAULT_MISSHAPEN};
    if (frame.readings) {
        if (stream.watch.frames) report_frame(frame);
        stream.frames++;
    }
    if (!stream.classifying) {
        report_fault(frame.fault);
    } else if (!frame.readings) {
        cutter_spoil(frame.fault);
        report_fault(cutter.fault);
    } else {
        input_stage_push(frame.values);
        cutter_push(frame.values, frame.fault);
        if (cutter.ready.length) recognise(cutter.ready);
        /* The last gesture goes dark as the next begins, so that a repeat of it can be seen. */
        if (cutter.stirred) panel_say(0, 0);
        report_fault(cutter.fault);
        if (cutter.planned.length) input_stage_average(cutter.planned);
    }
    sensors_done();
}

static void restart(void) {
    const struct listen *watch = &stream.watch;
    stream.classifying = followed.readings && !watch->sensor;
    stream.sensor = stream.classifying ? followed.settings.sensor : watch->sensor;
    stream.frames = stream.fault = stream.link_first = stream.link_next = 0;
    panel_say(0, 0);
    cutter_start(&followed.settings, followed.readings);
    input_stage_start();
    sensors_start(stream.sensor, stream.classifying ? followed.settings.rate : watch->rate);
    if (followed.malformed && !watch->sensor) report_fault(FAULT_MODEL);
}

static uint32_t open_model(void) {
    const struct header *header = &model.header;
    struct stream_settings *settings = &followed.settings;
    uint32_t length = sizeof *settings + header->outputs * STREAM_DIGITS;
    if (header->needs != NEEDS_ALIGNMENT || followed.length != length) return 0;
    flash_port_read(model_address(SECTION_STREAM), settings, sizeof *settings);
    uint32_t readings =
        input_stage_open(model_address(SECTION_SCALING), header->sections[SECTION_SCALING].length,
                         header->inputs, settings->longest);
    bool sound = settings->sensor && settings->sensor <= SENSOR_PORT && settings->rate <= STREAM_MAX_RATE;
    return sound && cutter_start(settings, readings) ? readings : 0;
}

static void follow_model(void) {
    uint32_t length = model.status == STATUS_OK ? model.header.sections[SECTION_STREAM].length : 0;
    if (length == followed.length && (!length || model.header.checksum == followed.checksum)) return;
    followed.checksum = model.header.checksum;
    followed.length = length;
    followed.readings = length ? open_model() : 0;
    followed.malformed = length && !followed.readings;
    if (!stream.watch.sensor) restart();
}

void listener_poll(void) {
    follow_model();
    if (stream.watch.token && flash_port_microseconds() - stream.renewed > STREAM_LEASE_MICROSECONDS) {
        stream.watch = (struct listen){0};
        restart();
    }
    struct frame frame;
    if (stream.sensor && sensors_poll(&frame)) take(frame);
}

uint32_t listener_watch(const struct exchange *exchange) {
    const struct listen *watch = exchange->body;
    if (exchange->length != sizeof *watch || watch->rate > STREAM_MAX_RATE) return STATUS_BAD_REQUEST;
    if (watch->token && !sensors_has(watch->sensor)) return STATUS_NO_SENSOR;
    if (watch->token && !watch->sensor && !followed.length)
        return model.status == STATUS_OK ? STATUS_NOT_LISTENING : model.status;
    if (watch->token != stream.watch.token) {
        stream.watch = watch->token ? *watch : (struct listen){0};
        restart();
    }
    stream.renewed = flash_port_microseconds();
    return STATUS_OK;
}

uint32_t listener_take_frames(const struct exchange *exchange) {
    const struct frame_run *run = exchange->body;
    if (exchange->length < sizeof *run || run->readings > STREAM_MAX_READINGS ||
        exchange->length - sizeof *run != (uint32_t)run->count * run->readings * sizeof(int16_t))
        return STATUS_BAD_REQUEST;
    if (stream.sensor != SENSOR_LINK) return STATUS_NOT_LISTENING;
    if (run->count && !run->readings) return STATUS_BAD_REQUEST;
    bool is_repeat = run->first == stream.link_first && run->first + run->count == stream.link_next;
    if (!run->count) restart();
    else if (is_repeat) return STATUS_OK;
    else if (run->first != stream.link_next) take((struct frame){.fault = FAULT_OVERRUN});
    stream.link_first = run->first;
    stream.link_next = run->first + run->count;
    const int16_t *values = (const int16_t *)(run + 1);
    for (uint32_t left = run->count; left--; values += run->readings)
        take((struct frame){values, run->readings, FAULT_NONE});
    return STATUS_OK;
}
