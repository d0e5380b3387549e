/* Guessing the gates that mend a draft. Only one factor of a product is ever guessed. */
#include "move.h"

enum { NEAR_TRIES = 10, FAR_TRIES = 24, SUM_TRIES = 8, FAR_SQUARE_TRIES = 4, PENCIL_TRIES = 8 };
enum { PAIR_TRIES = 8, NARROW_DOMAIN = 8 };

typedef struct {
    MoveContext *context;
    Draft *draft;
    Gap *gap;
    Random *random;
    const Field *field;
    Pool near;      /* the local values that lie in the span */
    Pool forbidden; /* factors that would only rebuild what was removed */
    Fingerprint ones;
    Fingerprint
        next_factor; /* the first factor of a second product, which is known to finish the job */
    bool has_next_factor;
    bool had_frobenius; /* without a p-th power in the old circuit, one is seldom of use */
} Repair;

static bool uses(const Repair *r, uint32_t technique) { return r->context->techniques & technique; }
static bool has_frobenius(const Repair *r) { return r->field->p <= 3 && uses(r, FROBENIUS); }
static bool has_squares(const Repair *r) { return r->field->p != 2 && uses(r, SQUARES); }

static bool is_forbidden(const Repair *r, const Fingerprint *x) {
    return pool_has(&r->forbidden, r->field, x);
}

static void gather_near(Repair *r) {
    const Pool *local = &r->draft->local;
    r->near.count = 0;
    for (int i = 0; i < local->count; i++)
        if (!pool_has(&r->near, r->field, local->item[i]) &&
            span_contains(&r->draft->span, local->item[i]))
            pool_add(&r->near, local->item[i]);
    pool_shuffle(&r->near, r->random);
}

static const Fingerprint *pick(Repair *r, int percent_near) {
    const Pool *pool =
        r->near.count && chance(r->random, percent_near) ? &r->near : &r->draft->known;
    return pool->item[below(r->random, pool->count)];
}

/* A value to add to x: mostly one of the same weight. */
static const Fingerprint *pick_partner(Repair *r, const Fingerprint *x) {
    const Fingerprint *y = pick(r, 60);
    for (int tries = chance(r->random, 80) ? 12 : 0; tries; tries--) {
        if (fingerprints_agree(r->field, x, y, r->draft->span.lanes - 1) &&
            !fingerprints_proportional(r->field, x, y))
            break;
        y = pick(r, 40);
    }
    return y;
}

static void coordinates(const Repair *r, const Fingerprint *x, Form *out) {
    span_coordinates(&r->draft->span, x, out);
}

/* A c for x + c*y: one that cancels a term, a sign, or a likely constant. */
static element pick_coefficient(Repair *r, const Fingerprint *x, const Fingerprint *y) {
    const Field *f = r->field;
    if (chance(r->random, 25)) {
        Form a, b;
        coordinates(r, x, &a);
        coordinates(r, y, &b);
        if (a.support & b.support) {
            int i = any_of(r->random, a.support & b.support);
            element c = mul(f, a.coefficient[i], inverse(f, b.coefficient[i]));
            return chance(r->random, 70) ? neg(f, c) : c;
        }
    }
    const Sample *sample = r->draft->sample;
    int index = chance(r->random, 65) ? 0 : sample->guess_count - 1;
    for (int i = 0; i < 2; i++) index = below(r->random, index + 1);
    element c = field_import(f, sample->guesses[index]);
    return chance(r->random, 50) ? c : neg(f, c);
}

static const Fingerprint *sum(const Repair *r, const Fingerprint *x, element c,
                              const Fingerprint *y, Fingerprint *out) {
    lanes_multiply_sub(r->field, out->lane, x->lane, r->ones.lane, neg(r->field, c), y->lane,
                       r->draft->span.lanes);
    return out;
}

/* A value of the span: a known one, or else a sum of two, which is left in `space`. */
static const Fingerprint *guess(Repair *r, int percent_sums, Fingerprint *space) {
    const Fingerprint *x = pick(r, 80);
    if (!uses(r, SUMS) || !chance(r->random, percent_sums)) return x;
    const Fingerprint *y = pick_partner(r, x);
    return fingerprints_proportional(r->field, x, y)
               ? x
               : sum(r, x, pick_coefficient(r, x, y), y, space);
}

static bool place(Repair *r, Kind kind, const Form *u, const Form *v) {
    Gate gate = {.kind = kind, .operand = {*u, *v}};
    Fingerprint value = {0};
    form_normalise(r->field, &gate.operand[0]);
    form_normalise(r->field, &gate.operand[1]);
    return draft_compute(r->draft, &gate, &value);
}

static bool place_values(Repair *r, Kind kind, const Fingerprint *x, const Fingerprint *y) {
    Form u, v;
    coordinates(r, x, &u);
    coordinates(r, y, &v);
    return place(r, kind, &u, &v);
}

static Kind frobenius_kind(const Repair *r) { return r->field->p == 3 ? CUBE : SQUARE; }

static bool try_pencil(Repair *r, const Fingerprint *x, const Fingerprint *y) {
    element c = fingerprints_proportional(r->field, x, y)
                    ? 0
                    : gap_complete_square(r->gap, x, y, r->random);
    Fingerprint root = {0};
    return c && !is_forbidden(r, sum(r, x, c, y, &root)) && place_values(r, SQUARE, &root, &root);
}

static bool try_squares(Repair *r) {
    for (int i = 0; i < r->near.count + FAR_SQUARE_TRIES; i++) {
        const Fingerprint *x = i < r->near.count ? r->near.item[i] : pick(r, 0);
        if (is_forbidden(r, x) || !gap_holds_square(r->gap, x)) continue;
        if (place_values(r, SQUARE, x, x)) return true;
    }
    for (int i = 0; i < PENCIL_TRIES; i++) {
        const Fingerprint *x = pick(r, 80);
        if (try_pencil(r, x, chance(r->random, 50) ? pick_partner(r, x) : pick(r, 80))) return true;
    }
    return false;
}

static bool solve(Repair *r, const Family *helper, Family family, Form *v) {
    return gap_solve(r->gap, helper, family, r->random, v);
}

static bool try_frobenius(Repair *r) {
    Form v;
    return solve(r, NULL, (Family){&r->ones, 1}, &v) && place(r, frobenius_kind(r), &v, &v);
}

/* A product with the factor x, traded for a square if one serves as well. */
static bool try_factor(Repair *r, const Fingerprint *x) {
    Form u, v;
    if (!solve(r, NULL, (Family){x, 0}, &v)) return false;
    Fingerprint y = {0};
    form_evaluate(r->field, r->draft->circuit, &v, &y);
    if (has_squares(r) && chance(r->random, 80) && try_pencil(r, x, &y)) return true;
    if (is_forbidden(r, &y)) return false;
    coordinates(r, x, &u);
    return place(r, PRODUCT, &u, &v);
}

static bool try_products(Repair *r) {
    int near = r->near.count < NEAR_TRIES ? r->near.count : NEAR_TRIES;
    int far = r->gap->widest ? FAR_TRIES : FAR_TRIES / 3;
    for (uint64_t untried = bit(near + far + SUM_TRIES) - 1; untried;) {
        int i = any_of(r->random, untried);
        untried &= ~bit(i);
        Fingerprint space = {0};
        const Fingerprint *x = i < near         ? r->near.item[i]
                               : i < near + far ? pick(r, 0)
                                                : guess(r, 100, &space);
        if (!is_forbidden(r, x) && try_factor(r, x)) return true;
    }
    return false;
}

static bool set_next_factor(Repair *r, const Fingerprint *x) {
    r->next_factor = *x;
    return r->has_next_factor = true;
}

/* Places y*v, where x*w + y*v or x*(w + y*v) makes progress. */
static bool try_two_products(Repair *r) {
    Fingerprint space[3] = {0};
    const Fingerprint *x = guess(r, 25, &space[0]), *y = guess(r, 25, &space[1]), *multiplier = y;
    if (chance(r->random, 50)) {
        lanes_multiply(r->field, space[2].lane, x->lane, y->lane, r->draft->span.lanes);
        multiplier = &space[2];
    }
    Form u, v;
    if (!solve(r, &(Family){x, 0}, (Family){multiplier, 0}, &v)) return false;
    coordinates(r, y, &u);
    return place(r, PRODUCT, &u, &v) && set_next_factor(r, x);
}

/* Places the inner gate of x*w + v^p, x*(w + v^p), (w + v^p)^p or (w + x*v)^p. */
static bool try_frobenius_pair(Repair *r) {
    Fingerprint space = {0}, raised = r->ones;
    const Fingerprint *x = guess(r, 25, &space);
    const Family frobenius = {&r->ones, 1};
    Form u, v;
    int shape = below(r->random, 6);
    if (shape < 4) {
        return solve(r, &(Family){x, 0}, shape < 2 ? frobenius : (Family){x, 1}, &v) &&
               place(r, frobenius_kind(r), &v, &v) && set_next_factor(r, x);
    }
    if (shape == 4)
        return solve(r, &frobenius, (Family){&r->ones, 2}, &v) &&
               place(r, frobenius_kind(r), &v, &v);
    for (uint32_t i = 0; i < r->field->p; i++)
        lanes_multiply(r->field, raised.lane, raised.lane, x->lane, r->draft->span.lanes);
    coordinates(r, x, &u);
    return solve(r, &frobenius, (Family){&raised, 1}, &v) && place(r, PRODUCT, &u, &v);
}

/* Places one gate. Each stage is skipped now and then, so that the later ones get their turn. */
static bool step(Repair *r, int allowance) {
    gather_near(r);
    int widest = chance(r->random, 70) ? NARROW_DOMAIN : MAX_POOL;
    if (chance(r->random, r->context->is_thorough ? 70 : 3)) widest = 0;
    gap_measure(r->gap, r->draft, &r->near, widest, r->random);
    if (!r->gap->count) return false;
    bool had_next_factor = r->has_next_factor;
    r->has_next_factor = false;
    bool frobenius = has_frobenius(r) && chance(r->random, r->had_frobenius ? 90 : 10);
    if (frobenius && try_frobenius(r)) return true;
    if (had_next_factor && try_factor(r, &r->next_factor)) return true;
    if (has_squares(r) && chance(r->random, 70) && try_squares(r)) return true;
    if (chance(r->random, 92) && try_products(r)) return true;
    int pairs = widest ? PAIR_TRIES : PAIR_TRIES / 2;
    for (int i = 0; i < pairs && allowance > 1 && uses(r, TWO_PRODUCTS); i++) {
        if (frobenius && try_frobenius_pair(r)) return true;
        if (try_two_products(r)) return true;
    }
    return false;
}

/* Gates that are placed on the chance that they help. Those that do not are pruned. */
static void speculate(Repair *r) {
    gather_near(r);
    for (int count = 1 + below(r->random, 3); count; count--) {
        Fingerprint space[2] = {0};
        const Fingerprint *x = guess(r, 40, &space[0]), *y = guess(r, 25, &space[1]);
        Kind kind = has_frobenius(r) && r->had_frobenius && chance(r->random, 70)
                        ? frobenius_kind(r)
                        : SQUARE;
        place_values(r, chance(r->random, 60) ? kind : PRODUCT, x, y);
    }
}

bool repair(MoveContext *context, int allowance) {
    Draft *draft = &context->draft;
    Repair r = {
        .context = context, .draft = draft, .gap = &context->gap, .random = &context->random};
    r.field = draft->sample->field;
    for (int i = 0; i < MAX_LANES + BLOCK; i++) r.ones.lane[i] = 1;
    for (int i = 0; i < draft->old->size; i++)
        r.had_frobenius |= draft->old->gate[i].kind == frobenius_kind(&r);
    FOR_EACH(i, draft->removed) {
        for (int j = chance(r.random, 50) ? draft->old->gate[i].arity : 0; j; j--)
            pool_add(&r.forbidden, &draft->old_operand[i][j - 1]);
    }
    if (draft_advance(draft)) return true;
    if (uses(&r, SPECULATION) && chance(r.random, 50)) speculate(&r);
    while (!draft_advance(draft) && !draft->failed) {
        if (allowance <= 0 || !step(&r, allowance)) {
            if (size_of(draft->removed) < 2) return false;
            uint64_t restored = bit(any_of(r.random, draft->removed));
            draft->removed &= ~restored;
            draft->pending |= restored;
        }
        allowance--;
    }
    return !draft->failed;
}
