#include "infer.h"

#include "engine.h"
#include "format/link.h"
#include "format/registers.h"
#include "method.h"
#include "model.h"
#include "raw_features.h"
#include "soc_config.h"

#define SCORE_WORDS 2u

struct batch {
    uint32_t samples, mode;
    const uint8_t *inputs;
    uint32_t sample_bytes;
    uint32_t outputs; /* scores to take after each answer */
    uint32_t *scores, *readings;
    uint8_t *labels;
};

static uint32_t run(struct batch batch) {
    bool back_to_back = !(batch.mode & (MODE_READINGS | MODE_FLOATS));
    if (back_to_back)
        engine_feed((const uint16_t *)batch.inputs, batch.samples * model.header.inputs);
    if (back_to_back && !batch.outputs) {
        uint32_t status = engine_labels(batch.labels, batch.samples);
        return status ? status : engine_settle();
    }

    for (uint32_t sample = 0; sample < batch.samples; sample++) {
        uint32_t status = STATUS_OK;
        if (batch.mode & MODE_FLOATS) status = raw_features_feed((const uint32_t *)batch.inputs);
        else if (!back_to_back) engine_feed((const uint16_t *)batch.inputs, model.header.inputs);
        if (!status) status = engine_answer(batch.labels + sample, batch.scores, batch.outputs);
        if (!status && !back_to_back) status = engine_settle();
        if (status) return status;

        if (batch.mode & MODE_READINGS) {
            engine_readings(batch.readings);
            batch.readings += REGISTERS_READING_WORDS;
        }
        batch.inputs += batch.sample_bytes;
        batch.scores += batch.outputs * SCORE_WORDS;
    }
    return engine_settle();
}

static uint32_t run_method(struct batch batch) {
    uint32_t status = STATUS_OK;
    for (uint32_t sample = 0; sample < batch.samples && status == STATUS_OK; sample++) {
        uint32_t *readings = batch.readings + sample * REGISTERS_READING_WORDS;
        status = method_run((const uint16_t *)batch.inputs, batch.labels + sample, batch.scores,
                            batch.outputs, batch.mode & MODE_READINGS ? readings : 0);
        batch.inputs += batch.sample_bytes;
        batch.scores += batch.outputs * SCORE_WORDS;
    }
    return status;
}

uint32_t infer(struct exchange *exchange) {
    const uint32_t modes = MODE_FROM_FLASH | MODE_SCORES | MODE_READINGS | MODE_FLOATS;
    const struct infer *request = exchange->body;
    if (exchange->length < sizeof *request) return STATUS_BAD_REQUEST;
    if (model.status != STATUS_OK) return model.status;
    if (request->checksum != model.header.checksum) return STATUS_OTHER_MODEL;
    bool from_flash = request->mode & MODE_FROM_FLASH;
    if (request->mode & ~modes || request->schedule >= SOC_SCHEDULES || (from_flash && !SOC_FLASH))
        return STATUS_BAD_REQUEST;

    struct batch batch = {
        .samples = request->samples,
        .mode = request->mode,
        .inputs = (const uint8_t *)(request + 1),
        .sample_bytes = model.header.inputs * sizeof(uint16_t),
        .outputs = request->mode & MODE_SCORES ? model.header.outputs : 0,
    };
    if (batch.mode & MODE_FLOATS) {
        uint32_t features, status = raw_features_open(&features);
        if (status != STATUS_OK) return status;
        batch.sample_bytes = features * sizeof(float);
    }
    uint32_t score_words = batch.samples * batch.outputs * SCORE_WORDS;
    uint32_t reading_words = batch.mode & MODE_READINGS ? batch.samples * REGISTERS_READING_WORDS : 0;
    exchange->reply_length =
        sizeof(struct inferred) + (score_words + reading_words) * sizeof(uint32_t) + batch.samples;
    if (exchange->reply_length > LINK_REPLY_BYTES - sizeof(struct reply) ||
        batch.sample_bytes > LINK_REQUEST_BYTES ||
        exchange->length - sizeof *request != batch.samples * batch.sample_bytes)
        return STATUS_BAD_REQUEST;
    struct inferred *inferred = exchange->reply;
    batch.scores = (uint32_t *)(inferred + 1);
    batch.readings = batch.scores + score_words;
    batch.labels = (uint8_t *)(batch.readings + reading_words);

    if (from_flash != model.from_flash) model_load(from_flash);
    engine_choose(request->schedule, batch.outputs != 0);
    uint32_t start = engine_clock();
    uint32_t status = model.header.needs & NEEDS_METHOD ? run_method(batch) : run(batch);
    inferred->cycles = engine_clock() - start;
    /* The engine may still hold part of the batch. */
    if (status != STATUS_OK) model_load(from_flash);
    return status;
}
