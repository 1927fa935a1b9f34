#include "frames.h"

#include "format/link.h"
#include "hardware.h"

#define HALF (LINK_REQUEST_BYTES / 2)
#define UNINITIALISED __attribute__((section(".bss.buffers")))

static _Alignas(uint32_t) uint8_t requests[LINK_REQUEST_BYTES] UNINITIALISED;
static _Alignas(uint32_t) uint8_t reply[LINK_REPLY_BYTES] UNINITIALISED;

static void receive_into(uint32_t start, uint32_t end) {
    REGISTERS[REGISTER_RECEIVE_INTO] = window(requests + start, end - start);
}

void frames_start(void) {
    receive_into(0, sizeof requests);
    REGISTERS[REGISTER_RECEIVE_NEXT] = 0;
}

struct message frames_request(void) {
    uint32_t frame = REGISTERS[REGISTER_RECEIVED];
    uint32_t start = (uint16_t)frame - (uint32_t)requests, end = (frame >> 16) - (uint32_t)requests;

    /* The next frame gets the other half. If this one fills both, it gets one byte beyond this
     * one's message, which is too little for any frame. */
    if (start) receive_into(0, HALF);
    else if (end <= HALF) receive_into(HALF, sizeof requests);
    else receive_into(end - 1, end);
    REGISTERS[REGISTER_RECEIVE_NEXT] = 0;
    share_ram();
    return (struct message){requests + start, end - start - LINK_CHECKSUM_BYTES};
}

void *frames_reply_buffer(void) {
    wait_while(ACTIVITY_SENDING);
    return reply;
}

static void send(const void *message, uint32_t length) {
    wait_while(ACTIVITY_SENDING);
    REGISTERS[REGISTER_SEND] = window(message, length);
}

void *frames_event_buffer(void) { return (struct reply *)frames_reply_buffer() + 1; }

void frames_announce(uint32_t length) { send(reply + sizeof(struct reply), length); }

void frames_reply(uint32_t length) {
    share_ram();
    receive_into(0, sizeof requests);
    if (length) send(reply, length);
}
