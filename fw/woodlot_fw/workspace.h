/* The memory that a model works in. A model is of one kind, so the kinds share it. */
#pragma once

#include <stdint.h>

#include "format/image.h"
#include "format/methods.h"
#include "format/stream.h"

extern union workspace {
    _Alignas(uint32_t) uint16_t method[METHODS_ROW_CODES];
    struct {
        uint16_t history[STREAM_HISTORY_CODES], averages[STREAM_SAMPLE_CODES];
    } stream;
} workspace;
