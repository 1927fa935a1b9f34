/* The pose SVM. A multiply takes this CPU 35 cycles, so the kernel is mostly looked up, and each
 * support vector arrives from flash while the one before it is worked on. */
#include "flash_port.h"
#include "format/nodes.h"
#include "method.h"
#include "model.h"

#define CODES (3 * METHODS_LIMBS)

struct vector {
    uint16_t codes[CODES];
    int16_t coefficients[NODES_MAX_OUTPUTS - 1];
};

static struct work {
    struct pose_tables tables;
    struct vector vectors[2];
} *const work = (struct work *)method_workspace;
_Static_assert(sizeof *work <= sizeof method_workspace, "the tables do not fit");

static inline uint32_t square(int32_t difference) {
    uint32_t size = (uint32_t)(difference < 0 ? -difference : difference);
    return work->tables.squares[size % METHODS_SQUARES];
}

static uint32_t kernel(const uint16_t *pose, const uint16_t *vector, uint32_t rate) {
    uint32_t angles = 0;
    for (const uint16_t *end = pose + CODES; pose < end; pose += 3, vector += 3) {
        if (pose[0] == NODES_MISSING) continue;
        uint32_t chord =
            square(pose[0] - vector[0]) + square(pose[1] - vector[1]) + square(pose[2] - vector[2]);
        const struct arc *arc = &work->tables.arcs[(chord >> METHODS_ARC_SHIFT) % METHODS_ARCS];
        angles += (uint32_t)arc->intercept + arc->slope * chord;
    }
    uint32_t exponent = (uint32_t)((uint64_t)angles * rate >> 32);
    if (exponent >= METHOD_LAST_EXPONENT) return 0;
    return method_power(&work->tables.powers[exponent >> 8], exponent);
}

void pose_svm(const uint16_t *codes, int64_t *scores) {
    struct pose_plan plan;
    if (!method_require(model.header.inputs == CODES) || !method_read(0, &plan, sizeof plan) ||
        !method_read(sizeof plan, &work->tables, sizeof work->tables))
        return;
    uint32_t known = 0, machines = model.header.outputs, offset = sizeof plan + sizeof work->tables;
    for (uint32_t code = 0; code < CODES; code += 3) known += codes[code] != NODES_MISSING;
    uint32_t rate = plan.rates[known], bytes = (CODES + machines - 1) * sizeof(uint16_t);
    int64_t sums[NODES_MAX_OUTPUTS];
    for (uint32_t place = 0; place < machines; place++) sums[place] = 0;

    for (uint32_t place = 0; place < machines; place++) {
        struct machine machine;
        if (!method_read(offset, &machine, sizeof machine)) return;
        offset += sizeof machine;
        struct vector *vector = work->vectors, *next = vector + 1;
        if (machine.vectors) method_read(offset, vector, bytes);
        while (machine.vectors--) {
            offset += bytes;
            if (machine.vectors && !method_prefetch(offset, next, bytes)) return;
            int32_t likeness = (int32_t)kernel(codes, vector->codes, rate);
            /* Later machines get their share now, so that no kernel is worked out twice. */
            for (uint32_t user = place; user < machines - 1; user++)
                if (vector->coefficients[user]) sums[user] += vector->coefficients[user] * likeness;
            flash_port_await();
            struct vector *spent = vector;
            vector = next, next = spent;
        }
        if (!method_require(machine.output < machines)) return;
        scores[machine.output] = (int64_t)((uint64_t)sums[place] + (uint64_t)machine.bias);
        if (scores[machine.output] > 0) return;
    }
}
