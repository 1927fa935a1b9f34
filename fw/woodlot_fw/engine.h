/* The accelerator. Calls that wait return a Status, and give up after `patience` cycles. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Forget any sample, and prepare for a model with `resident` words of each lane on chip. */
void engine_reset(uint32_t resident, uint32_t nodes_address, bool serial, uint32_t patience);

/* Copy words from flash into a table, or into a lane of SECTION_NODES. */
void engine_load(uint32_t section, uint32_t lane, uint32_t address, uint32_t words);

void engine_choose(uint32_t schedule, bool scores);

/* Start feeding codes. They must stay in place until engine_fed, or until their last answer. */
void engine_feed(const uint16_t *codes, uint32_t count);
uint32_t engine_fed(void);

/* Take the next answer, and after it `outputs` scores of two words each. */
uint32_t engine_answer(uint8_t *label, uint32_t *scores, uint32_t outputs);

/* Take so many answers that have no scores, about as fast as the bus allows. */
uint32_t engine_labels(uint8_t *labels, uint32_t count);

/* Take a score if one is waiting. */
bool engine_take_score(uint32_t *low, uint32_t *high);

bool engine_is_busy(void);

/* Wait until the engine has let go of the flash, and of all samples. */
uint32_t engine_settle(void);

/* REGISTERS_READING_WORDS about the latest sample. */
void engine_readings(uint32_t *readings);

uint32_t engine_clock(void);
