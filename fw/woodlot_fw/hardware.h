/* The SoC's registers. Files that do not include this also compile for a PC. */
#pragma once

#include <stdint.h>

#include "format/registers.h"

#define REGISTERS ((volatile uint32_t *)REGISTERS_BASE)

/* Keep the compiler from moving accesses to RAM past this point: hardware shares that RAM. */
static inline void share_ram(void) { __asm__ volatile("" ::: "memory"); }

static inline void wait_while(uint32_t activity) {
    while (REGISTERS[REGISTER_ACTIVITY] & activity) {}
    share_ram();
}

/* A struct window, as the one word in which the hardware takes it. */
static inline uint32_t window(const void *start, uint32_t length) {
    return (uint32_t)start | ((uint32_t)start + length) << 16;
}

/* Start to read `length` bytes of flash into a Target, from its address or table index `index` on. */
static inline void begin_copy(uint32_t address, uint32_t length, uint32_t target, uint32_t section,
                              uint32_t index) {
    if (!length) return;
    share_ram();
    REGISTERS[REGISTER_COPY_FROM] = address;
    REGISTERS[REGISTER_COPY_LENGTH] = length;
    REGISTERS[REGISTER_COPY] =
        target << COPY_TARGET_SHIFT | section << COPY_SECTION_SHIFT | index << COPY_INDEX_SHIFT;
}

/* The same, and wait for the end. */
static inline void copy(uint32_t address, uint32_t length, uint32_t target, uint32_t section,
                        uint32_t index) {
    begin_copy(address, length, target, section, index);
    wait_while(ACTIVITY_COPYING);
}
