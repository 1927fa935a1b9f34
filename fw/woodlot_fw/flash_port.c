#include "flash_port.h"

#include "hardware.h"

static void command(uint32_t step) {
    REGISTERS[REGISTER_FLASH_COMMAND] = step;
    wait_while(ACTIVITY_FLASH_COMMAND);
}

void flash_port_configure(uint32_t settings) { REGISTERS[REGISTER_FLASH_SETTINGS] = settings; }

uint8_t flash_port_exchange(uint8_t byte) {
    command(byte);
    return (uint8_t)REGISTERS[REGISTER_FLASH_REPLY];
}

void flash_port_deselect(void) { command(REGISTERS_FLASH_DESELECT); }

void flash_port_read(uint32_t address, void *into, uint32_t length) {
    copy(address, length, TARGET_RAM, 0, (uint32_t)into);
}

void flash_port_prefetch(uint32_t address, void *into, uint32_t length) {
    begin_copy(address, length, TARGET_RAM, 0, (uint32_t)into);
}

void flash_port_await(void) { wait_while(ACTIVITY_COPYING); }

uint32_t flash_port_crc(uint32_t address, uint32_t length) {
    copy(address, length, TARGET_NOWHERE, 0, 0);
    return length ? REGISTERS[REGISTER_COPY_CHECKSUM] : 0;
}

uint32_t flash_port_microseconds(void) { return REGISTERS[REGISTER_MICROSECONDS]; }
