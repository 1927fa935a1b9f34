#include "link.h"

#include "detector.h"
#include "flash.h"
#include "flash_port.h"
#include "format/flash.h"
#include "format/link.h"
#include "infer.h"
#include "listener.h"
#include "model.h"
#include "soc_config.h"
#include "store.h"

static uint32_t identify(struct exchange *exchange) {
    *(struct identity *)exchange->reply = (struct identity){
        .protocol = LINK_PROTOCOL,
        .walkers = SOC_WALKERS,
        .aligners = SOC_ALIGNERS,
        .lane_words = SOC_LANE_WORDS,
        .columns = SOC_COLUMNS,
        .outputs = SOC_OUTPUTS,
        .flash = SOC_FLASH,
        .features = SOC_FEATURES,
        .clock_hz = SOC_CLOCK_HZ,
        .flash_id = flash.id,
        .flash_settings = flash.settings,
        .model_room = flash.end ? flash.end - flash.start : 0,
        .model_status = model.status,
        .model_checksum = model.header.checksum,
        .model_length = model.header.length,
    };
    exchange->reply_length = sizeof(struct identity);
    return STATUS_OK;
}

static uint32_t read_image(struct exchange *exchange) {
    const struct read *part = exchange->body;
    if (exchange->length != sizeof *part) return STATUS_BAD_REQUEST;
    if (!store.length) return model.status;
    if (part->offset > store.length || part->length > store.length - part->offset ||
        part->length > LINK_REPLY_BYTES - sizeof(struct reply))
        return STATUS_BAD_REQUEST;
    flash_port_read(store.address + part->offset, exchange->reply, part->length);
    exchange->reply_length = part->length;
    return STATUS_OK;
}

/* Why the store has no model, when a step of an update has left it with none. */
static uint32_t absence(void) { return flash.end ? FLASH_STATUS_BLANK : flash.failure; }

static uint32_t begin_update(const struct exchange *exchange) {
    const struct begin *begin = exchange->body;
    if (exchange->length != sizeof *begin) return STATUS_BAD_REQUEST;
    uint32_t status = store_begin(begin->length, begin->overwrite != 0);
    if (!store.length) model_adopt(absence());
    return status;
}

static uint32_t write_update(const struct exchange *exchange) {
    const struct write *write = exchange->body;
    if (exchange->length < sizeof *write) return STATUS_BAD_REQUEST;
    uint32_t status = store_write(write->offset, write + 1, exchange->length - sizeof *write);
    if (!flash.end) model_adopt(flash.failure);
    return status;
}

static uint32_t commit_update(const struct exchange *exchange) {
    const struct commit *commit = exchange->body;
    if (exchange->length != sizeof *commit) return STATUS_BAD_REQUEST;
    uint32_t status = store_commit();
    if (status != FLASH_STATUS_OUT_OF_ORDER) model_adopt(absence());
    bool is_current = store.length && model.header.checksum == commit->checksum;
    if (status == STATUS_OK) return is_current ? model.status : STATUS_OTHER_MODEL;
    /* A commit whose reply was lost comes again, and finds its work done. */
    return status == FLASH_STATUS_OUT_OF_ORDER && is_current ? model.status : status;
}

static uint32_t dispatch(uint32_t command, struct exchange *exchange) {
    switch (command) {
    case COMMAND_IDENTIFY: return identify(exchange);
    case COMMAND_VERIFY: model_boot(); return model.status;
    case COMMAND_READ: return read_image(exchange);
    case COMMAND_BEGIN: return begin_update(exchange);
    case COMMAND_WRITE: return write_update(exchange);
    case COMMAND_COMMIT: return commit_update(exchange);
#if SOC_FEATURES
    case COMMAND_FILL: return detector_fill(exchange);
    case COMMAND_DETECT: return detector_search(exchange);
    case COMMAND_HITS: return detector_read_hits(exchange);
#else
    case COMMAND_INFER: return infer(exchange);
    case COMMAND_LISTEN: return listener_watch(exchange);
    case COMMAND_FRAMES: return listener_take_frames(exchange);
#endif
    default: return STATUS_UNKNOWN_COMMAND;
    }
}

uint32_t link_serve(const void *message, uint32_t length, void *reply) {
    const struct request *request = message;
    if (length < sizeof *request || request->command & LINK_REPLIED) return 0;

    struct reply *head = reply;
    struct exchange exchange = {request + 1, length - sizeof *request, head + 1, 0};
    uint32_t status = dispatch(request->command, &exchange);
    *head = (struct reply){request->sequence, request->command | LINK_REPLIED, (uint8_t)status};
    return sizeof *head + (status == STATUS_OK ? exchange.reply_length : 0);
}
