#include "detector.h"

#include "engine.h"
#include "flash_port.h"
#include "format/cascades.h"
#include "format/link.h"
#include "grouping.h"
#include "model.h"
#include "soc_config.h"

#define CAPTURE_MICROSECONDS 1000000u
/* Far longer than the largest search goes without a hit. */
#define SEARCH_PATIENCE (1u << 31)
#define REPLY_ROOM (LINK_REPLY_BYTES - sizeof(struct reply))

/* A request is aligned only to a word. */
typedef struct job __attribute__((aligned(4))) job_t;

static uint32_t window_width, window_height;
/* What it took to fill the frame, until a search has reported it. */
static uint32_t fill_cycles;

static void feed_jobs(const job_t *jobs, uint32_t count) {
    engine_feed((const uint16_t *)jobs, count * sizeof *jobs / sizeof(uint16_t));
}

/* After a failure the detector may still be at work. */
static uint32_t conclude(uint32_t status) {
    if (status == STATUS_OK) status = engine_settle();
    if (status != STATUS_OK) model_load(false);
    return status;
}

uint32_t detector_adopt(uint32_t aperture, uint32_t features) {
    bool tilted = aperture >> APERTURE_TILTED_SHIFT & APERTURE_TILTED_MASK;
    window_width = aperture >> APERTURE_WIDTH_SHIFT & APERTURE_WIDTH_MASK;
    window_height = aperture >> APERTURE_HEIGHT_SHIFT & APERTURE_HEIGHT_MASK;
    if (!(model.header.needs & NEEDS_HAAR)) return STATUS_NO_FRONT_END;
    if (window_width < 3 || window_height < 3 || window_width > CASCADES_MAX_WINDOW)
        return STATUS_IMAGE_MALFORMED;
    uint32_t tallest = tilted ? CASCADES_MAX_TILTED_HEIGHT : CASCADES_MAX_HEIGHT;
    bool fits = features <= SOC_FEATURES && window_height <= tallest;
    return fits ? STATUS_OK : STATUS_CASCADE_TOO_LARGE;
}

static uint32_t await_capture(void) {
    uint32_t start = flash_port_microseconds();
    while (engine_is_busy())
        if (flash_port_microseconds() - start > CAPTURE_MICROSECONDS) return STATUS_NO_PIXELS;
    return STATUS_OK;
}

uint32_t detector_fill(const struct exchange *exchange) {
    const struct fill *fill = exchange->body;
    if (exchange->length < sizeof *fill) return STATUS_BAD_REQUEST;
    if (model.status != STATUS_OK) return model.status;
    uint32_t pairs = fill->from_stream ? 0 : ((uint32_t)fill->rows * fill->width + 1) / 2;
    if (!fill->rows || !fill->width || fill->width > CASCADES_FRAME_WIDTH ||
        (uint32_t)fill->first_row + fill->rows > CASCADES_FRAME_HEIGHT ||
        exchange->length != sizeof *fill + 2 * pairs)
        return STATUS_BAD_REQUEST;

    static job_t job;
    job.task = fill->from_stream ? TASK_CAPTURE : TASK_FILL;
    job.columns = fill->width, job.rows = fill->rows, job.first_row = fill->first_row;
    uint32_t start = engine_clock();
    feed_jobs(&job, 1);
    uint32_t status = engine_fed();
    if (status == STATUS_OK && fill->from_stream) status = await_capture();
    else if (status == STATUS_OK) {
        engine_feed((const uint16_t *)(fill + 1), pairs);
        status = engine_fed();
    }
    status = conclude(status);
    fill_cycles = (fill->first_row ? fill_cycles : 0) + engine_clock() - start;
    return status;
}

static bool is_search(const job_t *job, uint32_t level) {
    return job->task == TASK_SEARCH && job->level == level && (job->step == 1 || job->step == 2) &&
           job->columns && job->columns <= CASCADES_FRAME_WIDTH && job->rows &&
           (job->rows - 1u) * job->step + window_height <= CASCADES_FRAME_HEIGHT;
}

/* Hits are grouped as they come, while the detector searches on. */
static uint32_t gather_hits(bool joins) {
    uint32_t hit, ending, latest = engine_clock();
    for (;;) {
        while (!engine_take_score(&hit, &ending))
            if (engine_clock() - latest > SEARCH_PATIENCE) return STATUS_ENGINE_SILENT;
        if (ending) return ending & ENDING_FAULT ? STATUS_ENGINE_FAULT : STATUS_OK;
        if (!grouping_add(hit, joins)) return STATUS_TOO_MANY_HITS;
        latest = engine_clock();
    }
}

uint32_t detector_search(struct exchange *exchange) {
    const struct detect *request = exchange->body;
    const job_t *jobs = (const job_t *)(request + 1);
    if (exchange->length < sizeof *request) return STATUS_BAD_REQUEST;
    if (model.status != STATUS_OK) return model.status;
    if (request->checksum != model.header.checksum) return STATUS_OTHER_MODEL;
    uint32_t levels = request->levels;
    if (levels > CASCADES_MAX_LEVELS ||
        exchange->length != sizeof *request + (levels + 1) * sizeof *jobs ||
        jobs[levels].task != TASK_FINISH)
        return STATUS_BAD_REQUEST;
    for (uint32_t level = 0; level < levels; level++)
        if (!is_search(&jobs[level], level)) return STATUS_BAD_REQUEST;

    uint32_t start = engine_clock();
    feed_jobs(jobs, levels + 1);
    grouping_start();
    for (uint32_t level = 0; level < levels; level++)
        grouping_level(level, jobs[level].scale, window_width, window_height);
    uint32_t status = conclude(gather_hits(request->min_neighbors != 0));
    if (status != STATUS_OK) return status;

    struct detected *detected = exchange->reply;
    uint32_t room = (REPLY_ROOM - sizeof *detected) / sizeof(struct box), boxes = 0;
    if (request->min_neighbors)
        boxes = grouping_boxes(request->min_neighbors, (struct box *)(detected + 1), room);
    if (boxes > room) return STATUS_TOO_MANY_HITS;
    grouping_hits(&detected->hits);
    detected->cycles = fill_cycles + engine_clock() - start;
    fill_cycles = 0;
    exchange->reply_length = sizeof *detected + boxes * sizeof(struct box);
    return STATUS_OK;
}

uint32_t detector_read_hits(struct exchange *exchange) {
    const struct read *part = exchange->body;
    uint32_t count;
    const uint8_t *hits = (const uint8_t *)grouping_hits(&count);
    uint32_t length = count * sizeof(uint32_t);
    if (exchange->length != sizeof *part || part->offset > length ||
        part->length > length - part->offset || part->length > REPLY_ROOM)
        return STATUS_BAD_REQUEST;
    for (uint32_t n = 0; n < part->length; n++)
        ((uint8_t *)exchange->reply)[n] = hits[part->offset + n];
    exchange->reply_length = part->length;
    return STATUS_OK;
}
