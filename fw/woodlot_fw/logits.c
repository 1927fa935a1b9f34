/* This CPU takes 35 cycles to multiply, so nothing is multiplied. The columns are sorted by their
 * codes' digits, once for all classes. Going down from digit 15, a running sum takes in each
 * digit's weights and is added to the total: a weight with digit d is then counted d times. */
#include "logits.h"

#include "flash_port.h"
#include "hints.h"
#include "workspace.h"

/* A list names a column by a byte offset, which saves a shift. The first is 2, since 0 ends it. */
static uint16_t *at(const uint16_t *array, uint32_t link) {
    return (uint16_t *)((uintptr_t)array + link) - 1;
}

static struct logits_memory *const memory = &workspace.method.logits;

static void prepend(struct digit_lists *lists, uint32_t digit, uint32_t link) {
    *at(lists->next, link) = lists->first[digit];
    lists->first[digit] = (uint16_t)link;
}

static void sort_columns(const uint16_t *codes, uint32_t count) {
    for (uint32_t digit = 0; digit < LOGITS_DIGITS; digit++)
        memory->high.first[digit] = memory->low.first[digit] = 0;
    for (uint32_t link = count * sizeof *codes; link; link -= sizeof *codes) {
        uint32_t code = (uint8_t)*at(codes, link);
        if (!code) continue;
        prepend(&memory->high, code / LOGITS_DIGITS, link);
        prepend(&memory->low, code % LOGITS_DIGITS, link);
    }
}

OUT_OF_LINE static uint32_t times_digits(const struct digit_lists *lists, const uint16_t *weights) {
    uint32_t running = 0, total = 0;
    for (const uint16_t *first = lists->first + LOGITS_DIGITS - 1; first > lists->first; first--) {
        uint32_t link = *first;
        while (link) {
            uint32_t next = *at(lists->next, link);
            running += (uint32_t)(int16_t)*at(weights, link);
            link = next;
        }
        total += running;
    }
    return total;
}

void logits_compute(uint32_t address, const uint16_t *codes, uint32_t columns, uint32_t classes,
                    uint32_t *sums) {
    uint32_t record = logits_record_bytes(columns), *const end = sums + classes;
    for (uint32_t *sum = sums, bias = address; sum < end; sum++, bias += record)
        flash_port_read(bias, sum, sizeof *sum);
    for (uint32_t done = 0; done < columns; done += LOGITS_CHUNK) {
        uint32_t count = columns - done < LOGITS_CHUNK ? columns - done : LOGITS_CHUNK;
        uint32_t from = address + logits_record_bytes(done), bytes = count * sizeof(int16_t);
        uint16_t *arriving = memory->weights[0], *weights = memory->weights[1];
        flash_port_prefetch(from, arriving, bytes);
        sort_columns(codes + done, count);
        for (uint32_t *sum = sums; sum < end; sum++) {
            uint16_t *spent = weights;
            flash_port_await();
            weights = arriving, arriving = spent;
            if (sum + 1 < end) flash_port_prefetch(from += record, arriving, bytes);
            *sum += times_digits(&memory->high, weights) * LOGITS_DIGITS +
                    times_digits(&memory->low, weights);
        }
    }
}
