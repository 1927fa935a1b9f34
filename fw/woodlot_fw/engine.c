#include "engine.h"

#include "format/link.h"
#include "format/nodes.h"
#include "hardware.h"
#include "hints.h"
#include "soc_config.h"

static uint32_t patience_cycles;

uint32_t engine_clock(void) { return REGISTERS[REGISTER_CYCLES]; }

static bool has_reached(uint32_t activity, uint32_t wanted) {
    return (REGISTERS[REGISTER_ACTIVITY] & activity) == wanted;
}

OFTEN static uint32_t await(uint32_t activity, uint32_t wanted) {
    if (!has_reached(activity, wanted)) {
        uint32_t start = engine_clock();
        while (!has_reached(activity, wanted))
            if (engine_clock() - start > patience_cycles) return STATUS_ENGINE_SILENT;
    }
    share_ram();
    return STATUS_OK;
}

void engine_reset(uint32_t resident, uint32_t nodes_address, bool serial, uint32_t patience) {
    REGISTERS[REGISTER_ENGINE_RESET] = 0;
    wait_while(ACTIVITY_ENGINE_BUSY);
    REGISTERS[REGISTER_RESIDENT] = resident;
    REGISTERS[REGISTER_NODES_ADDRESS] = nodes_address;
    REGISTERS[REGISTER_SERIAL] = serial;
    patience_cycles = patience;
}

void engine_load(uint32_t section, uint32_t lane, uint32_t address, uint32_t words) {
    copy(address, words * NODES_WORD_BYTES, TARGET_ENGINE, section, lane << SOC_LANE_SHIFT);
}

void engine_choose(uint32_t schedule, bool scores) {
    REGISTERS[REGISTER_SCHEDULE] = schedule;
    REGISTERS[REGISTER_SCORES] = scores;
}

void engine_feed(const uint16_t *codes, uint32_t count) {
    share_ram();
    REGISTERS[REGISTER_FEED] = window(codes, count * sizeof *codes);
}

uint32_t engine_fed(void) { return await(ACTIVITY_FEEDING, 0); }

OFTEN uint32_t engine_labels(uint8_t *labels, uint32_t count) {
    for (uint8_t *end = labels + count; labels != end; labels++) {
        uint32_t answer = REGISTERS[REGISTER_ANSWER];
        if (!(answer & TAKEN_VALID)) {
            uint32_t start = engine_clock();
            while (!((answer = REGISTERS[REGISTER_ANSWER]) & TAKEN_VALID))
                if (engine_clock() - start > patience_cycles) return STATUS_ENGINE_SILENT;
        }
        if (answer & TAKEN_FAULT) return STATUS_ENGINE_FAULT;
        *labels = (uint8_t)answer;
    }
    return STATUS_OK;
}

OFTEN uint32_t engine_answer(uint8_t *label, uint32_t *scores, uint32_t outputs) {
    uint32_t status = engine_labels(label, 1);
    if (status != STATUS_OK) return status;
    while (outputs--) {
        if (await(ACTIVITY_SCORE_WAITING, ACTIVITY_SCORE_WAITING)) return STATUS_ENGINE_SILENT;
        *scores++ = REGISTERS[REGISTER_SCORE_LOW];
        *scores++ = REGISTERS[REGISTER_SCORE_HIGH];
    }
    return STATUS_OK;
}

bool engine_take_score(uint32_t *low, uint32_t *high) {
    if (!(REGISTERS[REGISTER_ACTIVITY] & ACTIVITY_SCORE_WAITING)) return false;
    *low = REGISTERS[REGISTER_SCORE_LOW];
    *high = REGISTERS[REGISTER_SCORE_HIGH];
    return true;
}

bool engine_is_busy(void) { return REGISTERS[REGISTER_ACTIVITY] & ACTIVITY_ENGINE_BUSY; }

OFTEN uint32_t engine_settle(void) { return await(ACTIVITY_ENGINE_BUSY, 0); }

void engine_readings(uint32_t *readings) {
    for (uint32_t word = 0; word < REGISTERS_READING_WORDS; word++)
        readings[word] = REGISTERS[REGISTER_READINGS + word];
}
