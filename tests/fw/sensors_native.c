/* sensors.h, panel.h and the events of frames.h for a PC, whose only sensor is the link. */
#include "format/link.h"
#include "format/stream.h"
#include "frames.h"
#include "panel.h"
#include "sensors.h"

bool sensors_has(uint32_t sensor) { return sensor == SENSOR_NONE || sensor == SENSOR_LINK; }
void sensors_start(uint32_t sensor, uint32_t rate) { (void)sensor, (void)rate; }
bool sensors_poll(struct frame *frame) { return (void)frame, false; }
void sensors_done(void) {}
void sensors_map(uint8_t *cells) { (void)cells; }
void panel_say(uint64_t glyphs, uint32_t lamps) { (void)glyphs, (void)lamps; }

void *frames_event_buffer(void) {
    static _Alignas(uint32_t) uint8_t event[LINK_REPLY_BYTES - sizeof(struct reply)];
    return event;
}

void frames_announce(uint32_t length) { (void)length; }
