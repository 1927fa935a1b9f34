#include "store.h"

#include <stddef.h>

#include "flash.h"
#include "flash_port.h"
#include "flash_tuning.h"
#include "format/flash.h"
#include "format/image.h"
#include "format/store.h"
#include "hints.h"

#define NOWHERE UINT32_MAX
#define MAGIC_BYTES ((uint32_t)sizeof(uint32_t))
#define TRAILER_BYTES ((uint32_t)sizeof(struct trailer))

/* The fields that begin a struct header. */
struct preamble {
    uint32_t magic, checksum, length;
};
_Static_assert(offsetof(struct header, length) == offsetof(struct preamble, length),
               "a preamble is the start of a header");

struct store store;

static struct {
    uint32_t address, length; /* the length is zero unless an update is under way */
    uint32_t written, erased; /* bytes from its address */
    uint8_t magic[MAGIC_BYTES];
} update;

static uint32_t trailer_address(void) { return flash.end - TRAILER_BYTES; }

static uint32_t read_word(uint32_t address) {
    uint32_t word;
    flash_port_read(address, &word, sizeof word);
    return word;
}

/* Make a magic number meaningless. With all its bits cleared, not even a cut erase revives it. */
static uint32_t retire(uint32_t address) {
    const uint32_t nothing = 0;
    return read_word(address) == nothing ? FLASH_STATUS_OK
                                         : flash_program(address, &nothing, sizeof nothing);
}

static struct preamble read_preamble(uint32_t address) {
    struct preamble preamble;
    flash_configure(FLASH_SAFEST_SETTINGS);
    flash_port_read(address, &preamble, sizeof preamble);
    return preamble;
}

static bool is_whole(uint32_t address, struct preamble image) {
    return image.length >= sizeof(struct header) && image.length <= flash.end - address &&
           flash_tune(address, image.length, image.checksum);
}

static uint32_t open_at(uint32_t address) {
    struct preamble image = read_preamble(address);
    if (image.magic != IMAGE_MAGIC) return FLASH_STATUS_BLANK;
    if (!is_whole(address, image)) return FLASH_STATUS_DAMAGED;
    store = (struct store){address, image.length};
    return FLASH_STATUS_OK;
}

/* Once the low image is current, the high one must not stand in for it if it is ever damaged.
 * The model is good even if the chip refuses these writes, but not if it hangs in one. */
static uint32_t forget_high(void) {
    bool covered = store.address + store.length > trailer_address();
    if (!covered && read_word(trailer_address()) == STORE_TRAILER_MAGIC) {
        /* Bits whose programming was cut may read right today and wrong tomorrow. */
        const uint32_t magic = IMAGE_MAGIC;
        if (flash_program(store.address, &magic, sizeof magic) == FLASH_STATUS_OK)
            retire(trailer_address());
    }
    if (flash.failure) store = (struct store){0};
    return flash.failure;
}

SELDOM uint32_t store_open(void) {
    store = (struct store){0};
    update.length = 0;
    if (!flash.end) return flash.failure;

    uint32_t low = open_at(flash.start);
    if (low == FLASH_STATUS_OK) return forget_high();
    struct trailer trailer;
    flash_configure(FLASH_SAFEST_SETTINGS);
    flash_port_read(trailer_address(), &trailer, sizeof trailer);
    if (trailer.magic != STORE_TRAILER_MAGIC) return low;
    bool in_area = trailer.address > flash.start && trailer.address < trailer_address() &&
                   trailer.address % flash.sector == 0;
    return in_area && open_at(trailer.address) == FLASH_STATUS_OK ? FLASH_STATUS_OK
                                                                  : FLASH_STATUS_DAMAGED;
}

/* End an update that has failed, and go on with whichever model the flash now holds. */
static uint32_t give_up(uint32_t failure) {
    store_open();
    return failure;
}

/* Where an image can go without a sector in common with the current one. */
static uint32_t place_beside(uint32_t length) {
    if (!store.length) return flash.start;
    if (store.address != flash.start)
        return length <= store.address - flash.start ? flash.start : NOWHERE;
    if (length > trailer_address() - flash.start) return NOWHERE;
    uint32_t high = (trailer_address() - length) & ~(flash.sector - 1);
    return high >= store.address + store.length ? high : NOWHERE;
}

SELDOM uint32_t store_begin(uint32_t length, bool replace) {
    update.length = 0;
    if (!flash.end) return flash.failure;
    if (length < sizeof(struct header)) return FLASH_STATUS_DAMAGED;
    if (length > flash.end - flash.start) return FLASH_STATUS_TOO_LARGE;

    uint32_t address = place_beside(length);
    if (address == NOWHERE) {
        if (!replace) return FLASH_STATUS_NO_ROOM_BESIDE;
        address = flash.start;
        store = (struct store){0};
    }
    uint32_t status = address == flash.start ? retire(flash.start) : FLASH_STATUS_OK;
    if (status != FLASH_STATUS_OK) return give_up(status);

    update.address = address;
    update.length = length;
    update.written = update.erased = 0;
    return FLASH_STATUS_OK;
}

static uint32_t erase_up_to(uint32_t offset) {
    for (; update.erased < offset; update.erased += flash.sector) {
        uint32_t status = flash_erase(update.address + update.erased);
        if (status != FLASH_STATUS_OK) return status;
    }
    return FLASH_STATUS_OK;
}

/* With no model to tune on, the flash is at its slowest. The update's first piece will do, but it is
 * short, so those settings get no benefit of the doubt. */
static uint32_t program_piece(const uint8_t *bytes, uint32_t end) {
    uint32_t address = update.address + update.written, length = end - update.written;
    uint32_t status = flash_program(address, bytes, length);
    if (store.length) return status;
    if (status == FLASH_STATUS_WRITE_FAILED && flash.settings != FLASH_SAFEST_SETTINGS) {
        flash_configure(FLASH_SAFEST_SETTINGS);
        return flash_program(address, bytes, length);
    }
    bool completes_header = update.written < sizeof(struct header) && end >= sizeof(struct header);
    if (status == FLASH_STATUS_OK && completes_header)
        flash_tune(update.address, end,
                   flash_port_crc(update.address + IMAGE_CHECKED_FROM, end - IMAGE_CHECKED_FROM));
    return status;
}

SELDOM uint32_t store_write(uint32_t offset, const void *bytes, uint32_t length) {
    if (!update.length || offset > update.written) return FLASH_STATUS_OUT_OF_ORDER;
    if (length > update.length - offset) return FLASH_STATUS_OUT_OF_RANGE;
    uint32_t end = offset + length;
    if (end <= update.written) return FLASH_STATUS_OK;

    /* The magic number is held back until the rest has been checked. */
    const uint8_t *next = (const uint8_t *)bytes + (update.written - offset);
    while (update.written < MAGIC_BYTES && update.written < end)
        update.magic[update.written++] = *next++;

    uint32_t status = erase_up_to(end);
    if (status == FLASH_STATUS_OK) status = program_piece(next, end);
    update.written = end;
    return status == FLASH_STATUS_OK ? status : give_up(status);
}

static uint32_t switch_to_update(void) {
    bool high = update.address != flash.start;
    uint32_t status = high ? erase_up_to(flash.end - update.address) : FLASH_STATUS_OK;
    if (status == FLASH_STATUS_OK)
        status = flash_program(update.address, update.magic, MAGIC_BYTES);
    if (status != FLASH_STATUS_OK || !high) return status;

    struct trailer trailer = {STORE_TRAILER_MAGIC, update.address};
    status = flash_program(trailer_address(), &trailer, sizeof trailer);
    return status == FLASH_STATUS_OK ? retire(flash.start) : status;
}

SELDOM uint32_t store_commit(void) {
    if (!update.length || update.written != update.length) return FLASH_STATUS_OUT_OF_ORDER;
    struct preamble image = read_preamble(update.address);
    __builtin_memcpy(&image.magic, update.magic, MAGIC_BYTES);
    bool whole = image.magic == IMAGE_MAGIC && image.length == update.length &&
                 is_whole(update.address, image);

    uint32_t status = whole ? switch_to_update() : FLASH_STATUS_DAMAGED;
    if (status != FLASH_STATUS_OK) return give_up(status);
    store = (struct store){update.address, update.length};
    update.length = 0;
    return store.address == flash.start ? forget_high() : FLASH_STATUS_OK;
}
