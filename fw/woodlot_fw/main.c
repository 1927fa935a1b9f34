/* From reset: load the model in flash, then serve the link and the sensors for ever. */
#include "format/flash.h"
#include "format/link.h"
#include "frames.h"
#include "hardware.h"
#include "link.h"
#include "listener.h"
#include "model.h"
#include "panel.h"
#include "soc_config.h"

extern uint32_t zeroed_start[], zeroed_end[];

static void show(uint32_t lamps) {
    if (model.status == STATUS_OK) lamps |= LAMP_MODEL;
    else if (model.status != FLASH_STATUS_BLANK) lamps |= LAMP_TROUBLE;
    panel_status(LAMP_RUNNING | lamps);
}

/* A detector has no sensors to listen to. */
static void listen(void) {
    if (!SOC_FEATURES) listener_poll();
}

/* Only `reset` calls it, from assembly, which the optimiser does not read. */
__attribute__((used)) _Noreturn void run_firmware(void) {
    REGISTERS[REGISTER_LAMPS] = LAMP_RUNNING | LAMP_WORKING;
    for (uint32_t *word = zeroed_start; word < zeroed_end; word++) *word = 0;
    panel_status(LAMP_RUNNING | LAMP_WORKING);
    frames_start();
    model_boot();
    for (;;) {
        listen();
        show(0);
        while (!(REGISTERS[REGISTER_ACTIVITY] & ACTIVITY_RECEIVED)) listen();
        show(LAMP_WORKING);
        struct message request = frames_request();
        frames_reply(link_serve(request.bytes, request.length, frames_reply_buffer()));
    }
}

/* A trap starts the firmware afresh, too. */
__attribute__((naked, used, section(".reset"))) void reset(void) {
    __asm__("csrw mtvec, zero\n"
            "la sp, stack_end\n"
            "j run_firmware");
}
