/* Find the fastest way of reading the flash that this board can be trusted with. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the image at `address`, a header or more in length, matches `checksum`. If it does, the
 * settings left in force are the fastest that read it right with a cycle to spare. */
bool flash_tune(uint32_t address, uint32_t length, uint32_t checksum);
