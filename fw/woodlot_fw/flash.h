/* The flash chip: bring it to a known state, erase it, program it. Calls return a FlashStatus. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct flash {
    uint32_t id;       /* the three JEDEC bytes, the maker's on top */
    uint32_t size;     /* bytes in the chip */
    uint32_t sector;   /* bytes per erase */
    uint32_t start;    /* the model area: nothing outside it can be written */
    uint32_t end;      /* zero unless the chip has started, and has not failed since */
    uint32_t period;   /* the fewest fabric cycles that a flash clock may take */
    uint32_t dummy;    /* clocks in a quad read; zero if the chip cannot do one */
    uint32_t settings; /* the FlashSettings in force */
    uint32_t failure;  /* why `end` is zero */
};

extern struct flash flash;

/* Call after every reset, whatever state the chip was left in. Reads are then safe but slow.
 * The area is cut short where the chip ends, and SCK will never run faster than `flash_hz`. */
uint32_t flash_start(uint32_t area_start, uint32_t area_end, uint32_t clock_hz, uint32_t flash_hz);

void flash_configure(uint32_t settings);

/* Erase the sector that begins at `address`. */
uint32_t flash_erase(uint32_t address);

/* Program any run of bytes, and read it back. */
uint32_t flash_program(uint32_t address, const void *bytes, uint32_t length);
