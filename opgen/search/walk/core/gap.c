#include "gap.h"

#include <string.h>

static void add_weight(Gap *gap, const Fingerprint *x) {
    element weight = weight_of(&gap->draft->span, x);
    for (int i = 0; i < gap->weight_count; i++)
        if (gap->weight[i] == weight) return;
    gap->weight[gap->weight_count++] = weight;
}

static void weigh_members(Gap *gap, Random *random) {
    const Draft *draft = gap->draft;
    Pool far = draft->known;
    FOR_EACH(i, (bit(draft->sample->outputs) - 1) & ~draft->unmet)
        pool_add(&far, &draft->output[i]);
    if (chance(random, 50)) pool_shuffle(&far, random);
    gap->members = *gap->near;
    for (int i = 0; i < far.count; i++)
        if (!pool_has(gap->near, draft->span.field, far.item[i]))
            pool_add(&gap->members, far.item[i]);
    for (int i = 0; i < gap->members.count; i++)
        gap->member_weight[i] = weight_of(&draft->span, gap->members.item[i]);
    FOR_EACH(i, draft->removed) add_weight(gap, &draft->old->value[i]);
}

void gap_measure(Gap *gap, const Draft *draft, const Pool *near, int widest, Random *random) {
    const Span *span = &draft->span;
    Pool targets;
    draft_targets(draft, &targets);
    pool_shuffle(&targets, random);
    gap->draft = draft;
    gap->near = near;
    gap->widest = widest;
    gap->count = gap->weight_count = 0;
    int most = free_lanes(span) - 3 < MAX_TARGETS ? free_lanes(span) - 3 : MAX_TARGETS;
    for (int i = 0; i < targets.count && gap->count < most; i++) {
        element *residual = gap->target[gap->count], *head = gap->echelon[gap->count];
        span_residual(span, targets.item[i]->lane, residual, free_lanes(span));
        memcpy(head, residual, sizeof gap->echelon[0]);
        for (int j = 0; j < gap->count; j++)
            lanes_eliminate(span->field, head, BLOCK, 1, gap->echelon[j], j, BLOCK);
        if (!head[gap->count]) continue;
        gap->count++;
        add_weight(gap, targets.item[i]);
    }
    if (widest) weigh_members(gap, random);
}

/* The first lanes of x*y modulo V + T, all scaled alike whatever x and y are. */
static const element *product_modulo_gap(const Gap *gap, const Fingerprint *x, const Fingerprint *y,
                                         element out[BLOCK]) {
    const Span *span = &gap->draft->span;
    int width = gap->count + 3;
    Fingerprint product = {0};
    lanes_multiply(span->field, product.lane, x->lane, y->lane, span->rank + width);
    span_residual(span, product.lane, out, width);
    for (int i = 0; i < gap->count; i++) {
        element scale[BLOCK];
        for (int j = 0; j < BLOCK; j++) scale[j] = gap->echelon[i][i];
        lanes_multiply_sub(span->field, out, out, scale, out[i], gap->echelon[i], width);
    }
    return out + gap->count;
}

bool gap_holds_square(const Gap *gap, const Fingerprint *x) {
    element space[BLOCK];
    const element *square = product_modulo_gap(gap, x, x, space);
    return !square[0] && !square[1];
}

/* Whether xx + 2c*xy + c^2*yy vanishes. */
static bool completes(const Field *f, const element *xx, const element *xy, const element *yy,
                      element c) {
    for (int i = 0; i < 3; i++) {
        element slope = add(f, add(f, xy[i], xy[i]), mul(f, c, yy[i]));
        if (add(f, xx[i], mul(f, c, slope))) return false;
    }
    return true;
}

element gap_complete_square(const Gap *gap, const Fingerprint *x, const Fingerprint *y,
                            Random *random) {
    const Sample *sample = gap->draft->sample;
    const Field *f = sample->field;
    element space[3][BLOCK];
    const element *xx = product_modulo_gap(gap, x, x, space[0]);
    const element *xy = product_modulo_gap(gap, x, y, space[1]);
    const element *yy = product_modulo_gap(gap, y, y, space[2]);
    /* Two lanes leave an equation that is linear in c, unless they say the same. */
    element constant = yy[0] ? determinant(f, xx[0], xx[1], yy[0], yy[1]) : xx[0];
    element slope = yy[0] ? determinant(f, xy[0], xy[1], yy[0], yy[1]) : xy[0];
    if (slope) {
        if (yy[0] && determinant(f, constant, slope, determinant(f, xx[0], xx[2], yy[0], yy[2]),
                                 determinant(f, xy[0], xy[2], yy[0], yy[2])))
            return 0;
        element c = mul(f, neg(f, constant), inverse(f, add(f, slope, slope)));
        return completes(f, xx, xy, yy, c) ? c : 0;
    }
    if (constant) return 0;
    /* A root of a quadratic may exist in this field alone, so only guesses are accepted. */
    element sign = chance(random, 50) ? 1 : f->minus_one;
    for (int i = 0; i < sample->guess_count; i++) {
        element c = mul(f, sign, field_import(f, sample->guesses[i]));
        if (completes(f, xx, xy, yy, c)) return c;
        if (completes(f, xx, xy, yy, neg(f, c))) return neg(f, c);
    }
    return 0;
}
