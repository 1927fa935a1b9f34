/* The link's buffers. Hardware fills and empties them, and checks and adds the checksums. */
#pragma once

#include <stdint.h>

struct message {
    const void *bytes; /* aligned to a word */
    uint32_t length;
};

void frames_start(void);

/* Take the request that ACTIVITY_RECEIVED announces. It stays in place until frames_reply, and
 * another may arrive meanwhile. */
struct message frames_request(void);

/* Room for LINK_REPLY_BYTES, once the last reply has gone. */
void *frames_reply_buffer(void);

/* Send so many bytes of that buffer, if any. */
void frames_reply(uint32_t length);

/* Room for an event, once the last message has gone. It is that buffer less the head of a reply, so
 * only a request whose reply has no body may cause events. */
void *frames_event_buffer(void);

/* Send so many bytes of that. */
void frames_announce(uint32_t length);
