/* The link's requests, as declared in woodlot_hw/format/link.py. Nothing here touches hardware. */
#pragma once

#include <stdint.h>

/* A request's body, and room for its reply's. Both are aligned to a word. */
struct exchange {
    const void *body;
    uint32_t length;
    void *reply;
    uint32_t reply_length; /* starts at zero */
};

/* Carry out a request, whatever its bytes, and write at most LINK_REPLY_BYTES of reply.
 * Returns the length of that, or zero if the message is no request. */
uint32_t link_serve(const void *message, uint32_t length, void *reply);
