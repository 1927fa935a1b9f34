/* One model for woodlot_core, written by `woodlot export`. C11; compile every .c file beside it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WOODLOT_CHECKSUM {{"0x%08x" % checksum}}u
/* Floats in a {{"frame" if scaling else "row"}}, codes in a sample's packet, and scores in an answer. */
#define WOODLOT_FEATURES {{features}}
#define WOODLOT_CODES {{codes}}
#define WOODLOT_OUTPUTS {{outputs}}
#define WOODLOT_LOAD_WORDS {{load|length}}

/* The packet for s_axis_model. */
extern const uint64_t woodlot_load[WOODLOT_LOAD_WORDS];
{% if names %}
/* The order in which the floats go, in UTF-8. */
extern const char *const woodlot_feature_names[WOODLOT_FEATURES];
{% endif %}
{% if labels %}
/* By the first beat of an answer, the class that it stands for, in UTF-8. A beat that is not below
 * WOODLOT_OUTPUTS is no class: the sample had the wrong length. */
extern const char *const woodlot_labels[WOODLOT_OUTPUTS];
{% endif %}

{% if scaling %}
/* Turn a recording of `length` frames, one after another, into the packet for s_axis_sample.
 * False if it is empty, or a reading is NaN or infinite. */
bool woodlot_encode(const float *recording, uint32_t length, uint16_t codes[WOODLOT_CODES]);
{% else %}
/* Turn a row into the packet for s_axis_sample.
 * False if a feature is NaN and the model takes no missing values. */
bool woodlot_encode(const float row[WOODLOT_FEATURES], uint16_t codes[WOODLOT_CODES]);
{% endif %}

/* An output's score in the model's own units. The function named by WOODLOT_LINK turns margins
 * into probabilities or values.{{" Only output 1 counts: it is the second class's." if binary else ""}} */
double woodlot_margin(uint32_t output, uint64_t score);
#define WOODLOT_LINK {{link|c_string}}

#ifdef __cplusplus
}
#endif
