#include "flash.h"

#include "flash_port.h"
#include "format/flash.h"
#include "hints.h"

enum opcode {
    WRITE_STATUS = 0x01,
    PROGRAM = 0x02,
    WRITE_DISABLE = 0x04,
    READ_STATUS = 0x05,
    WRITE_ENABLE = 0x06,
    SPANSION_CLEAR_ERRORS = 0x30,
    WINBOND_WRITE_SECOND = 0x31,
    READ_SECOND = 0x35, /* puts an ISSI chip into QPI mode */
    WINBOND_VOLATILE_ENABLE = 0x50,
    READ_ID = 0x9F,
    WAKE = 0xAB,
    ERASE = 0xD8,
};

enum family { OTHER, SPANSION, WINBOND, ISSI };

/* The status register. */
#define BUSY 0x01u
#define WRITE_ENABLED 0x02u
#define PROTECTION 0x1Cu
#define ISSI_PROTECTION 0x3Cu
#define SPANSION_ERRORS 0x60u
#define ISSI_QUAD 0x40u
/* The second register: Spansion's CR1, Winbond's SR2. */
#define QUAD 0x02u
#define SPANSION_RESERVED 0x10u
#define WINBOND_COMPLEMENT 0x40u

#define NO_ANSWER 0xFFu
#define PAGE 256u
#define USUAL_DUMMY 4u

/* In microseconds. The slowest erase is that of an S25FL127S's sixteen parameter sectors. */
#define WAKE_TIME 50u
#define PROGRAM_TIME 20000u
#define REGISTER_TIME 2500000u
#define ERASE_TIME 13000000u

struct flash flash;
static enum family family;

static void command(uint8_t opcode) {
    flash_port_exchange(opcode);
    flash_port_deselect();
}

static uint8_t read_register(uint8_t opcode) {
    flash_port_exchange(opcode);
    uint8_t value = flash_port_exchange(0);
    flash_port_deselect();
    return value;
}

static void begin_write(uint8_t opcode, uint32_t address) {
    command(WRITE_ENABLE);
    flash_port_exchange(opcode);
    for (int shift = 16; shift >= 0; shift -= 8) flash_port_exchange((uint8_t)(address >> shift));
}

static uint32_t write_failure(void) {
    uint8_t protection = family == ISSI ? ISSI_PROTECTION : PROTECTION;
    bool locked = read_register(READ_STATUS) & protection;
    return locked ? FLASH_STATUS_PROTECTED : FLASH_STATUS_WRITE_FAILED;
}

/* Nothing that a busy or silent chip sends can be trusted, so it is left until the next start. */
static uint32_t abandon(uint32_t failure) {
    flash.end = 0;
    return flash.failure = failure;
}

/* A Spansion chip that has failed stays busy until it is told to forget. Before the chip is known
 * the same bits may mean something else, but then the command is ignored. */
static uint32_t wait_until_ready(uint32_t patience, bool may_flag_errors) {
    uint32_t began = flash_port_microseconds();
    bool failed = false;
    for (;;) {
        bool late = flash_port_microseconds() - began > patience;
        uint8_t status = read_register(READ_STATUS);
        if (status == NO_ANSWER) return abandon(FLASH_STATUS_ABSENT);
        if (!(status & BUSY)) {
            /* A write that was refused leaves the chip open to the next. */
            if (status & WRITE_ENABLED) command(WRITE_DISABLE);
            return failed ? write_failure() : FLASH_STATUS_OK;
        }
        if (late) return abandon(FLASH_STATUS_STUCK);
        if (may_flag_errors && status & SPANSION_ERRORS) {
            command(SPANSION_CLEAR_ERRORS);
            failed = family == SPANSION;
        }
    }
}

static uint32_t finish_write(uint32_t patience) {
    flash_port_deselect();
    return wait_until_ready(patience, family == SPANSION);
}

static bool identify(void) {
    uint8_t id[6];
    flash_port_exchange(READ_ID);
    for (uint32_t i = 0; i < sizeof id; i++) id[i] = flash_port_exchange(0);
    flash_port_deselect();

    flash.id = (uint32_t)id[0] << 16 | (uint32_t)id[1] << 8 | id[2];
    /* The third byte is the size's logarithm, but for a gap: 0x20 follows 0x19. */
    uint32_t size_bits = id[2] >= 0x20 ? id[2] - 6u : id[2];
    if (id[0] == 0x00 || id[0] == NO_ANSWER || size_bits < 16 || size_bits > 28) return false;
    flash.size = 1u << size_bits;

    /* Spansion's 128 and 256 Mbit ids go on to give the sector size and the family. */
    bool extended = flash.id == 0x012018 || flash.id == 0x010219;
    flash.sector = extended && id[4] == 0x00 ? 0x40000 : 0x10000;
    if (extended && id[5] == 0x80) family = SPANSION;
    if (id[0] == 0xEF && (id[1] == 0x40 || id[1] == 0x70)) family = WINBOND;
    if (id[0] == 0x9D && id[1] == 0x60) family = ISSI;
    return true;
}

/* Each of these turns quad mode on if need be, and returns a quad read's dummy clocks, or zero. */

static uint32_t spansion_quad(void) {
    static const uint8_t dummy_by_latency_code[] = {4, 4, 5, 1};
    uint8_t second = read_register(READ_SECOND);
    if (!(second & QUAD)) {
        /* The one-time bits must be written back as they are, so a misreading would be for ever. */
        uint8_t status = read_register(READ_STATUS);
        if (second & SPANSION_RESERVED || second != read_register(READ_SECOND) ||
            status != read_register(READ_STATUS))
            return 0;
        command(WRITE_ENABLE);
        flash_port_exchange(WRITE_STATUS);
        flash_port_exchange(status);
        flash_port_exchange(second | QUAD);
        if (finish_write(REGISTER_TIME) != FLASH_STATUS_OK) return 0;
        second = read_register(READ_SECOND);
    }
    return second & QUAD ? dummy_by_latency_code[second >> 6] : 0;
}

static uint32_t winbond_quad(void) {
    uint8_t second = read_register(READ_SECOND);
    if (!(second & QUAD)) {
        /* Only until the power goes: that takes no time, and leaves the chip as we found it. */
        command(WINBOND_VOLATILE_ENABLE);
        flash_port_exchange(WINBOND_WRITE_SECOND);
        flash_port_exchange((second & WINBOND_COMPLEMENT) | QUAD);
        if (finish_write(REGISTER_TIME) != FLASH_STATUS_OK) return 0;
    }
    return read_register(READ_SECOND) & QUAD ? USUAL_DUMMY : 0;
}

static uint32_t issi_quad(void) {
    uint8_t status = read_register(READ_STATUS);
    if (!(status & ISSI_QUAD)) {
        command(WRITE_ENABLE);
        flash_port_exchange(WRITE_STATUS);
        flash_port_exchange(status | ISSI_QUAD);
        if (finish_write(REGISTER_TIME) != FLASH_STATUS_OK) return 0;
    }
    return read_register(READ_STATUS) & ISSI_QUAD ? USUAL_DUMMY : 0;
}

void flash_configure(uint32_t settings) {
    flash.settings = settings;
    flash_port_configure(settings);
}

SELDOM uint32_t flash_start(uint32_t area_start, uint32_t area_end, uint32_t clock_hz, uint32_t flash_hz) {
    flash = (struct flash){.start = area_start, .period = (clock_hz + flash_hz - 1) / flash_hz};
    family = OTHER;
    flash_configure(FLASH_SAFEST_SETTINGS);

    /* The controller has ended continuous mode. Sleep and an erase also outlive a reset. */
    command(WAKE);
    uint32_t woken = flash_port_microseconds();
    while (flash_port_microseconds() - woken <= WAKE_TIME) continue;
    uint32_t status = wait_until_ready(ERASE_TIME, true);
    if (status != FLASH_STATUS_OK) return status;

    if (!identify()) return abandon(FLASH_STATUS_ABSENT);
    if (flash.size <= area_start) return abandon(FLASH_STATUS_TOO_SMALL);
    if (family == SPANSION) flash.dummy = spansion_quad();
    if (family == WINBOND) flash.dummy = winbond_quad();
    if (family == ISSI) flash.dummy = issi_quad();
    if (flash.failure) return flash.failure;
    flash.end = flash.size < area_end ? flash.size : area_end;
    return FLASH_STATUS_OK;
}

static bool in_area(uint32_t address, uint32_t length) {
    return address >= flash.start && address <= flash.end && length <= flash.end - address;
}

SELDOM uint32_t flash_erase(uint32_t address) {
    if (!in_area(address, flash.sector) || address & (flash.sector - 1))
        return FLASH_STATUS_OUT_OF_RANGE;
    begin_write(ERASE, address);
    return finish_write(ERASE_TIME);
}

static uint32_t program_page(uint32_t address, const uint8_t *bytes, uint32_t length) {
    begin_write(PROGRAM, address);
    for (uint32_t i = 0; i < length; i++) flash_port_exchange(bytes[i]);
    uint32_t status = finish_write(PROGRAM_TIME);
    if (status != FLASH_STATUS_OK) return status;

    /* Winbond and ISSI chips refuse a write without a word. */
    _Alignas(uint32_t) uint8_t found[PAGE];
    flash_port_read(address, found, length);
    for (uint32_t i = 0; i < length; i++)
        if (found[i] != bytes[i]) return write_failure();
    return FLASH_STATUS_OK;
}

uint32_t flash_program(uint32_t address, const void *bytes, uint32_t length) {
    if (!in_area(address, length)) return FLASH_STATUS_OUT_OF_RANGE;
    uint32_t status = FLASH_STATUS_OK;
    for (uint32_t done = 0; done < length && status == FLASH_STATUS_OK;) {
        uint32_t run = PAGE - (address + done) % PAGE;
        if (run > length - done) run = length - done;
        status = program_page(address + done, (const uint8_t *)bytes + done, run);
        done += run;
    }
    return status;
}
