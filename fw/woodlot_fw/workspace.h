/* The memory that a model works in. A model is of one kind, so the kinds share it. */
#pragma once

#include <stdint.h>

#include "format/image.h"
#include "format/link.h"
#include "format/methods.h"
#include "format/stream.h"
#include "logits.h"

/* Enough for a word about each feature of the longest row that a request holds. */
#define WORKSPACE_INDEX_WORDS (LINK_REQUEST_BYTES / sizeof(float))
#define WORKSPACE_RANKED_CODES 64u

extern union workspace {
    struct {
        uint32_t index[WORKSPACE_INDEX_WORDS];
        uint16_t codes[WORKSPACE_RANKED_CODES];
    } ranks;
    struct {
        _Alignas(uint32_t) uint16_t row[METHODS_ROW_CODES];
        struct logits_memory logits;
    } method;
    struct {
        uint16_t history[STREAM_HISTORY_CODES], averages[STREAM_SAMPLE_CODES];
    } stream;
} workspace;
