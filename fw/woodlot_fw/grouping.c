#include "grouping.h"

/* Boxes are alike if no edge differs by more than a fifth of their mean side. */
#define TENTHS 10
/* A set this small gives way to any box around it. */
#define FEW 3u

union number {
    float real;
    uint32_t bits;
};

static struct level {
    union number scale;
    uint16_t width, height;
} levels[CASCADES_MAX_LEVELS];

static uint32_t count, hits[CASCADES_MAX_HITS];
/* Per hit, its corner in the frame, and an earlier hit of its set or else itself. */
static struct member {
    uint16_t x, y, parent;
} members[CASCADES_MAX_HITS];

/* A product in float32, rounded half to even: adding 2 ** 23 leaves no fraction bits. */
static uint16_t scaled(uint32_t length, float factor) {
    float product = (float)length * factor;
    return (uint16_t)(union number){.real = product + 0x1p23f}.bits;
}

/* This CPU shifts a bit a cycle, so the level is read as the byte that it is. */
static const struct level *level_of(uint32_t hit) {
    _Static_assert(HIT_LEVEL_SHIFT % 8 == 0 && HIT_LEVEL_MASK == 0xFF, "a level is a byte");
    return &levels[((const uint8_t *)&hits[hit])[HIT_LEVEL_SHIFT / 8]];
}

static uint32_t first_of(uint32_t hit) {
    while (members[hit].parent != hit)
        hit = members[hit].parent = members[members[hit].parent].parent;
    return hit;
}

static bool within(int32_t gap, int32_t sides) {
    return (uint32_t)(TENTHS * gap + sides) <= 2 * (uint32_t)sides;
}

static void join(uint32_t hit) {
    int32_t x = members[hit].x, y = members[hit].y;
    int32_t width = level_of(hit)->width, height = level_of(hit)->height;
    for (uint32_t other = 0; other < hit; other++) {
        int32_t dx = members[other].x - x;
        if (!within(dx, width + height)) continue;
        int32_t dy = members[other].y - y;
        int32_t wide = level_of(other)->width, high = level_of(other)->height;
        int32_t sides = (wide < width ? wide : width) + (high < height ? high : height);
        if (within(dy, sides) && within(dx, sides) && within(dx + wide - width, sides) &&
            within(dy + high - height, sides)) {
            uint32_t one = first_of(hit), another = first_of(other);
            if (one < another) members[another].parent = (uint16_t)one;
            else members[one].parent = (uint16_t)another;
        }
    }
}

void grouping_start(void) { count = 0; }

void grouping_level(uint32_t level, uint32_t scale, uint32_t width, uint32_t height) {
    union number factor = {.bits = scale};
    levels[level] = (struct level){factor, scaled(width, factor.real), scaled(height, factor.real)};
}

bool grouping_add(uint32_t hit, bool joins) {
    if (count == CASCADES_MAX_HITS) return false;
    uint32_t newest = count++;
    hits[newest] = hit;
    if (!joins) return true;
    float scale = level_of(newest)->scale.real;
    members[newest] = (struct member){scaled(hit >> HIT_X_SHIFT & HIT_X_MASK, scale),
                                      scaled(hit >> HIT_Y_SHIFT & HIT_Y_MASK, scale),
                                      (uint16_t)newest};
    join(newest);
    return true;
}

const uint32_t *grouping_hits(uint32_t *kept) {
    *kept = count;
    return hits;
}

/* Whether the set that begins with `first` is large enough. If so, `box` is its mean. */
static bool average(uint32_t first, uint32_t min_neighbors, struct box *box) {
    uint32_t x = 0, y = 0, width = 0, height = 0, size = 0;
    for (uint32_t hit = first; hit < count; hit++) {
        if (members[hit].parent != first) continue;
        x += members[hit].x, width += level_of(hit)->width;
        y += members[hit].y, height += level_of(hit)->height;
        size++;
    }
    if (size <= min_neighbors) return false;
    float share = 1.0f / (float)size;
    *box = (struct box){scaled(x, share), scaled(y, share), scaled(width, share),
                        scaled(height, share), (uint16_t)size};
    return true;
}

static bool spans(int32_t start, int32_t length, int32_t inner_start, int32_t inner_length) {
    int32_t margin = (length + 2) / 5;
    return start - margin <= inner_start && inner_start + inner_length <= start + length + margin;
}

static bool overrules(const struct box *outer, const struct box *box) {
    return (box->hits < FEW || outer->hits > box->hits) &&
           spans(outer->x, outer->width, box->x, box->width) &&
           spans(outer->y, outer->height, box->y, box->height);
}

uint32_t grouping_boxes(uint32_t min_neighbors, struct box *boxes, uint32_t room) {
    uint32_t found = 0, kept = 0;
    for (uint32_t hit = 0; hit < count; hit++) members[hit].parent = (uint16_t)first_of(hit);
    for (uint32_t hit = 0; hit < count; hit++) {
        struct box box;
        if (members[hit].parent != hit || !average(hit, min_neighbors, &box)) continue;
        if (found == room) return room + 1;
        boxes[found++] = box;
    }
    /* A box that is overruled still overrules others. The spent sets list those kept. */
    for (uint32_t n = 0; n < found; n++) {
        uint32_t other = 0;
        while (other < found && (other == n || !overrules(&boxes[other], &boxes[n]))) other++;
        if (other == found) members[kept++].parent = (uint16_t)n;
    }
    for (uint32_t n = 0; n < kept; n++) boxes[n] = boxes[members[n].parent];
    return kept;
}
