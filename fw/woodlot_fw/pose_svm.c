/* The pose SVM. This CPU takes 35 cycles to multiply and one for each bit of a shift, so the kernel
 * is mostly looked up, and each support vector arrives while the one before it is worked on. */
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
} *const work = (struct work *)workspace.method.row;
_Static_assert(sizeof *work <= sizeof workspace.method.row, "the tables do not fit");

static inline uint32_t square(int32_t difference) {
    return work->tables.squares[(uint32_t)difference % METHODS_SQUARES];
}

static inline void add_product(int64_t *sum, int32_t coefficient, uint32_t likeness) {
    if (!coefficient) return;
    int64_t product = (uint32_t)coefficient * likeness;
    if (coefficient < 0 && product) {
        KEEP_BRANCH(coefficient);
        product -= INT64_C(1) << 32;
    }
    *sum += product;
}

static uint32_t kernel(const uint16_t *pose, const uint16_t *vector, uint32_t rate) {
    uint32_t angles = 0;
    for (const uint16_t *end = pose + CODES; pose < end; pose += 3, vector += 3) {
        if (pose[0] == NODES_MISSING) continue;
        uint32_t chord =
            square(pose[0] - vector[0]) + square(pose[1] - vector[1]) + square(pose[2] - vector[2]);
        angles += chord + 2 * work->tables.bulges[(chord >> METHODS_BULGE_SHIFT) % METHODS_BULGES];
    }
    uint32_t exponent = (uint32_t)((uint64_t)(angles << METHODS_ANGLE_SHIFT) * rate >> 32);
    uint32_t entry = exponent >> 8;
    KEEP_BRANCH(entry);
    return entry < METHOD_POWER_STEPS ? method_power(&work->tables.powers[entry], exponent) : 0;
}

void pose_svm(const uint16_t *codes, int64_t *scores) {
    struct pose_plan plan;
    if (!method_require(model.header.inputs == CODES) || !method_read(0, &plan, sizeof plan)) return;
    if (!model.has_tables && !method_read(sizeof plan, &work->tables, sizeof work->tables)) return;
    model.has_tables = true;
    uint32_t known = 0, machines = model.header.outputs, offset = sizeof plan + sizeof work->tables;
    for (uint32_t code = 0; code < CODES; code += 3) known += codes[code] != NODES_MISSING;
    uint32_t rate = plan.rates[known], bytes = (CODES + machines - 1) * sizeof(uint16_t);
    int64_t sums[NODES_MAX_OUTPUTS];
    for (uint32_t place = 0; place < machines; place++) sums[place] = 0;

    for (uint32_t place = 0; place < machines; place++) {
        struct machine machine;
        if (!method_read(offset, &machine, sizeof machine)) return;
        offset += sizeof machine;
        uint32_t length = machine.vectors * bytes, address = method_locate(offset, length);
        if (!method_require(machine.output < machines && machine.vectors <= UINT16_MAX)) return;
        offset += length;
        struct vector *vector = work->vectors, *next = vector + 1;
        if (length) flash_port_read(address, vector, bytes);
        for (uint32_t end = address + length; address < end;) {
            address += bytes;
            if (address < end) flash_port_prefetch(address, next, bytes);
            uint32_t likeness = kernel(codes, vector->codes, rate);
            /* Later machines get their share now, so that no kernel is worked out twice. */
            for (uint32_t user = place; user < machines - 1; user++)
                add_product(&sums[user], vector->coefficients[user], likeness);
            flash_port_await();
            struct vector *spent = vector;
            vector = next, next = spent;
        }
        scores[machine.output] = (int64_t)((uint64_t)sums[place] + (uint64_t)machine.bias);
        if (scores[machine.output] > 0) return;
    }
}
