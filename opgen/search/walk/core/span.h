/* The span of a circuit's values, in reduced echelon form.
 *
 * Lanes are random, so the pivot of row i can be lane i. The rare vector that vanishes there by
 * accident is refused. After its lanes, each row holds its coordinates in the values. */
#ifndef SPAN_H
#define SPAN_H

#include "circuit.h"

enum { SPAN_STRIDE = MAX_LANES + MAX_VALUES + 2 * BLOCK };

typedef struct {
    const Field *field;
    int rank, lanes;
    element row[MAX_VALUES][SPAN_STRIDE];
} Span;

typedef enum { INSERTED, DEPENDENT, REFUSED } Insertion;

/* The lanes that are neither pivots nor the last. */
static inline int free_lanes(const Span *span) { return span->lanes - 1 - span->rank; }

/* What a homogeneous value is multiplied by when the inputs are rescaled. */
static inline element weight_of(const Span *span, const Fingerprint *x) {
    return mul(span->field, x->lane[span->lanes - 1], inverse(span->field, x->lane[0]));
}

/* What is left of `x` modulo the span: `width` lanes, from the first that is not a pivot. */
void span_residual(const Span *span, const element *x, element *out, int width);
bool span_contains(const Span *span, const Fingerprint *x);
/* The coordinates of a member. */
void span_coordinates(const Span *span, const Fingerprint *x, Form *out);
Insertion span_insert(Span *span, const Fingerprint *x);

#endif
