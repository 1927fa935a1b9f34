/* The model in flash, and its replacement: power lost at any moment leaves the old or the new.
 * The layout is described in woodlot_hw/format/store.py. Calls return a FlashStatus. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The current image, which has passed its checksum. The length is zero if there is none.
 * Look again after any call that fails: a chip that hangs takes its model with it. */
struct store {
    uint32_t address;
    uint32_t length;
};

extern struct store store;

/* Find the current image, tune the reads on it and check all of it. Drops any update begun. */
uint32_t store_open(void);

/* Start an update. Only with `replace` may the old model go first, if both do not fit. */
uint32_t store_begin(uint32_t length, bool replace);

/* Add the next bytes, erasing on the way. Bytes that were written before are passed over. */
uint32_t store_write(uint32_t offset, const void *bytes, uint32_t length);

/* Check the new image and make it the current one. */
uint32_t store_commit(void);
