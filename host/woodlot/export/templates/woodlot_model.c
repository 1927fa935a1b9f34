#include "woodlot_model.h"

{% if names %}
const char *const woodlot_feature_names[WOODLOT_FEATURES] = {
{% for name in names %}
    {{name|c_string}},
{% endfor %}
};

{% endif %}
{% if labels %}
const char *const woodlot_labels[WOODLOT_OUTPUTS] = {
{% for label in labels %}
    {{label|c_string}},
{% endfor %}
};

{% endif %}
static const struct {
    double offset, scale;
} margins[WOODLOT_OUTPUTS] = {
{% for offset in offsets %}
    { {{offset.hex()}}, {{scales[loop.index0].hex()}} },
{% endfor %}
};

double woodlot_margin(uint32_t output, uint64_t score) {
    return ((double)score + margins[output].offset) / margins[output].scale;
}

const uint64_t woodlot_load[WOODLOT_LOAD_WORDS] = {
{% for line in load|batch(4) %}
   {% for word in line %} {{"0x%016x" % word}}u,{% endfor +%}
{% endfor %}
};
