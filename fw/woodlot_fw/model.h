/* The model: find it in flash, check that this engine can run it, and load it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/image.h"
#include "store.h"

struct model {
    uint32_t status;      /* STATUS_OK if it is loaded, or else why not */
    bool from_flash;      /* no tree node is on chip */
    bool has_tables;      /* its lookup tables have been copied into the workspace */
    uint32_t columns;     /* the codes that the engine takes, and the sums that it gives: */
    uint32_t sums;        /* the header's inputs and outputs, unless the model has a method */
    struct header header; /* all zero unless the flash holds a whole image */
};

extern struct model model;

/* The flash address of a Section. */
static inline uint32_t model_address(uint32_t section) {
    return store.address + model.header.sections[section].offset;
}

/* Start the flash, check the image in it and load that. */
void model_boot(void);

/* Take up the image that the store has checked; if it has none, `absence` is the reason. */
void model_adopt(uint32_t absence);

/* Reset the engine and load the model, whose status must be STATUS_OK, once more. */
void model_load(bool from_flash);
