#include "method.h"

#include "engine.h"
#include "flash_port.h"
#include "format/link.h"
#include "format/nodes.h"
#include "format/registers.h"
#include "model.h"
#include "soc_config.h"

/* The readings begin with the cycles from the last input value, and those from the first. */
#define CLOCK_READINGS 2u

static uint32_t status;
static uint32_t *totals;

bool method_require(bool sound) {
    if (!sound && status == STATUS_OK) status = STATUS_IMAGE_MALFORMED;
    return status == STATUS_OK;
}

uint32_t method_locate(uint32_t offset, uint32_t length) {
    uint32_t room = model.header.sections[SECTION_METHOD].length;
    if (!method_require(offset <= room && length <= room - offset)) return 0;
    return model_address(SECTION_METHOD) + offset;
}

OFTEN bool method_read(uint32_t offset, void *into, uint32_t length) {
    uint32_t address = method_locate(offset, length);
    if (address) flash_port_read(address, into, length);
    return address;
}

OFTEN uint32_t method_pass(uint32_t offset, const uint16_t *row, uint32_t *sums) {
    struct group group;
    uint32_t address = method_locate(offset, NODES_WORD_BYTES);
    if (!address) return 0;
    flash_port_read(address, &group, sizeof group);
    if (!method_require(group.count && group.first + group.count <= model.header.trees)) return 0;
    /* The engine ignores the word's fifth byte. */
    engine_load(SECTION_GROUPS, 0, address, 1);
    engine_feed(row, model.columns);
    uint8_t leader;
    status = engine_answer(&leader, sums, model.sums);
    if (status == STATUS_OK) status = engine_settle();
    if (status != STATUS_OK) return 0;
    for (uint32_t output = 1, count = model.sums; output < count; output++)
        sums[output] = sums[2 * output];

    if (totals) {
        uint32_t readings[REGISTERS_READING_WORDS];
        engine_readings(readings);
        for (uint32_t word = 0; word < REGISTERS_READING_WORDS; word++) totals[word] += readings[word];
    }
    return group.count;
}

uint32_t method_run(const uint16_t *codes, uint8_t *label, uint32_t *scores, uint32_t outputs,
                    uint32_t *readings) {
    uint32_t start = engine_clock(), method = 0;
    int64_t own[NODES_MAX_OUTPUTS];
    for (uint32_t output = 0; output < model.header.outputs; output++) own[output] = 0;
    status = STATUS_OK;
    totals = readings;
    if (totals) __builtin_memset(totals, 0, REGISTERS_READING_WORDS * sizeof *totals);
    engine_choose(SOC_SCHEDULE_ALL, true);

    method_read(0, &method, sizeof method);
    if (method == METHOD_PATH_NODES) path_nodes(codes, own);
    else if (method == METHOD_DEEP_FOREST) deep_forest(codes, own);
    else if (method == METHOD_POSE_SVM) pose_svm(codes, own);
    else return STATUS_NO_FRONT_END;

    *label = 0;
    for (uint32_t output = 1; output < model.header.outputs; output++)
        if (own[output] > own[*label]) *label = (uint8_t)output;
    __builtin_memcpy(scores, own, outputs * sizeof *own);
    uint32_t cycles = engine_clock() - start;
    for (uint32_t word = 0; totals && word < CLOCK_READINGS; word++) totals[word] = cycles;
    return status;
}
