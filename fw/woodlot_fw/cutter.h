/* Find gestures in a stream of frames: the twin of woodlot/stream/cutter.py. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/stream.h"

/* Frames are numbered from zero. A length of zero means no cut. */
struct cut {
    uint32_t first, length;
};

struct cutter {
    uint32_t frames;    /* taken so far */
    uint32_t fault;     /* stands until the stream can be trusted again */
    bool stirred;       /* the latest frame made a movement loud enough to be a gesture */
    struct cut ready;   /* to be classified now */
    struct cut planned; /* what will be ready next, unless the movement goes on */
};

extern struct cutter cutter;

/* The settings must stay in place. Returns false if they make no sense. */
bool cutter_start(const struct stream_settings *settings, uint32_t readings);

/* Take a frame, and the Fault that its sensor found in it. */
void cutter_push(const int16_t *frame, uint32_t fault);

/* Take a Fault that came with no frame. */
void cutter_spoil(uint32_t fault);

/* Take the answer for the cut that is ready. Returns whether it is a gesture to report. */
bool cutter_accepts(uint32_t output);
