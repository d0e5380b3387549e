/* A draft: a new circuit, built from the gates of an old one and from fresh ones.
 *
 * An old gate is placed as soon as the fingerprints of its operands lie in the span, so order and
 * dependencies follow from linear algebra alone. */
#ifndef DRAFT_H
#define DRAFT_H

#include "span.h"

enum { MAX_POOL = 4 * MAX_VALUES + MAX_OUTPUTS, MAX_REMAINDERS = 8 };

typedef struct {
    int count;
    const Fingerprint *item[MAX_POOL];
} Pool;

typedef struct {
    const Sample *sample;
    const Circuit *old;
    Circuit *circuit;
    Span span;
    bool failed;
    uint64_t pending, removed; /* old gates */
    uint64_t unmet;            /* outputs */
    uint64_t rescaled;         /* outputs that are no longer the old ones */
    Fingerprint old_operand[MAX_VALUES][MAX_OPERANDS], output[MAX_OUTPUTS];
    Fingerprint new_operand[MAX_VALUES][MAX_OPERANDS];
    Fingerprint remainder[MAX_REMAINDERS];
    int remainder_count;
    Pool known; /* the placed values, and the sums that they read */
    Pool local; /* what lies near the change, whether placed or not */
} Draft;

static inline void pool_add(Pool *pool, const Fingerprint *item) {
    if (pool->count < MAX_POOL) pool->item[pool->count++] = item;
}

/* Whether x and y have the same ratio in a lane as in the first. */
static inline bool fingerprints_agree(const Field *f, const Fingerprint *x, const Fingerprint *y,
                                      int lane) {
    return mul(f, x->lane[0], y->lane[lane]) == mul(f, x->lane[lane], y->lane[0]);
}

static inline bool fingerprints_proportional(const Field *f, const Fingerprint *x,
                                             const Fingerprint *y) {
    return fingerprints_agree(f, x, y, 1) && fingerprints_agree(f, x, y, 2);
}

/* Whether the pool holds a multiple of x. */
bool pool_has(const Pool *pool, const Field *f, const Fingerprint *x);
void pool_shuffle(Pool *pool, Random *random);

/* An empty draft. */
void draft_begin(Draft *draft, const Sample *sample, Circuit *circuit, int lanes);
/* A draft that waits for every gate of `old` but the `removed` ones. */
void draft_revise(Draft *draft, const Sample *sample, Circuit *circuit, const Circuit *old,
                  uint64_t removed);
/* Places a gate whose value is known. False if the span holds it already, or has no room. */
bool draft_place(Draft *draft, const Gate *gate, const Fingerprint *value);
/* Places a product, a square or a cube, and leaves its fingerprint in `value`. */
bool draft_compute(Draft *draft, Gate *gate, Fingerprint *value);
/* Places the old gates that have become possible. True once every output is met. */
bool draft_advance(Draft *draft);
/* The operands and outputs that are needed, and wait for no old gate. */
void draft_targets(const Draft *draft, Pool *targets);

#endif
