/* What the flash driver needs of the hardware around it. */
#pragma once

#include <stdint.h>

/* Apply a FlashSettings record. */
void flash_port_configure(uint32_t settings);

/* Select the chip if need be, send a byte on DQ0 and return the byte seen on DQ1. */
uint8_t flash_port_exchange(uint8_t byte);
void flash_port_deselect(void);

/* One burst in the configured read mode: its bytes, or their CRC-32 as zlib computes it. */
void flash_port_read(uint32_t address, void *into, uint32_t length);
uint32_t flash_port_crc(uint32_t address, uint32_t length);

/* A read that goes on while the CPU works. Await it before any other use of the flash. */
void flash_port_prefetch(uint32_t address, void *into, uint32_t length);
void flash_port_await(void);

/* A free-running clock. It may wrap. */
uint32_t flash_port_microseconds(void);
