#include "span.h"

#include <string.h>

/* A vector whose residual vanishes on this many lanes is a member. */
enum { TESTED_LANES = 3 };

/* Lanes `from` onwards of the member that agrees with `x` on the pivots. */
static void project(const Span *span, const element *x, element *out, int from, int width) {
    lanes_combine(span->field, out, x, (const element *)span->row + from, SPAN_STRIDE, span->rank,
                  width);
}

void span_residual(const Span *span, const element *x, element *out, int width) {
    const Field *f = span->field;
    element ones[MAX_LANES];
    for (int i = 0; i < whole_blocks(width); i++) ones[i] = 1;
    project(span, x, out, span->rank, width);
    lanes_multiply_sub(f, out, x + span->rank, ones, 1, out, width);
}

bool span_contains(const Span *span, const Fingerprint *x) {
    element nearest[BLOCK];
    project(span, x->lane, nearest, span->rank, TESTED_LANES);
    return !memcmp(nearest, x->lane + span->rank, TESTED_LANES * sizeof(element));
}

void span_coordinates(const Span *span, const Fingerprint *x, Form *out) {
    memset(out, 0, sizeof *out);
    project(span, x->lane, out->coefficient, span->lanes, span->rank);
    form_find_support(out);
}

Insertion span_insert(Span *span, const Fingerprint *x) {
    const Field *f = span->field;
    int rank = span->rank, lanes = span->lanes, width = lanes + rank + 1;
    if (span_contains(span, x)) return DEPENDENT;
    if (rank == MAX_VALUES || rank + 1 + TESTED_LANES >= lanes) return REFUSED;

    /* x with its coordinates, over its projection; the new row is their difference, scaled. */
    element pair[2][SPAN_STRIDE] = {{0}};
    memcpy(pair[0], x->lane, (size_t)lanes * sizeof(element));
    pair[0][lanes + rank] = 1;
    int from = rank;
    project(span, x->lane, pair[1] + from, from, width - from);
    element pivot = add(f, pair[0][rank], neg(f, pair[1][rank]));
    if (!pivot) return REFUSED;
    element scale = inverse(f, pivot), scales[2] = {scale, neg(f, scale)};
    element *row = span->row[rank];
    memset(row, 0, sizeof span->row[rank]);
    lanes_combine(f, row + from, scales, (element *)pair + from, SPAN_STRIDE, 2, width - from);
    lanes_eliminate(f, (element *)span->row, SPAN_STRIDE, rank, row, rank, width);
    span->rank++;
    return INSERTED;
}
