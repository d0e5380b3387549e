/* Solves for the unknown factor. An equation is the residual of one member of a family. When the
 * solution is wanted, and not just its existence, it is followed by a 1 that marks its v. */
#include <string.h>

#include "gap.h"

/* A family, with a spanning set for its v. An empty set stands for the rows of the span. */
typedef struct {
    Family family;
    Pool domain;
} Unknown;

static uint32_t exponent_of(const Field *f, int twist) {
    return twist == 2 ? f->p * f->p : twist == 1 ? f->p : 1;
}

static const element *twisted(const Field *f, const element *x, int twist, element *space,
                              int width) {
    if (!twist) return x;
    for (int i = 0; i < whole_blocks(width); i++) space[i] = power(f, x[i], exponent_of(f, twist));
    return space;
}

/* False if no v has a weight that could serve. */
static bool choose_domain(const Gap *gap, Family family, Unknown *unknown) {
    const Span *span = &gap->draft->span;
    const Field *f = span->field;
    unknown->family = family;
    unknown->domain.count = 0;
    if (!gap->widest) return true;
    element undo = inverse(f, weight_of(span, family.multiplier));
    for (int i = 0; i < gap->weight_count; i++) {
        element wanted = mul(f, gap->weight[i], undo);
        for (int n = family.twist; n; n--) wanted = frobenius_root(f, wanted);
        int room = unknown->domain.count + gap->widest;
        for (int j = 0; j < gap->members.count && unknown->domain.count < room; j++)
            if (gap->member_weight[j] == wanted) pool_add(&unknown->domain, gap->members.item[j]);
    }
    if (!unknown->domain.count) return false;
    if (3 * unknown->domain.count > 2 * span->rank) unknown->domain.count = 0;
    return true;
}

static int equation_count(const Span *span, const Unknown *unknown) {
    return unknown->domain.count ? unknown->domain.count : span->rank;
}

static void write_equations(const Span *span, const Unknown *unknown, element (*out)[SPAN_STRIDE],
                            int width) {
    const Field *f = span->field;
    const element *multiplier = unknown->family.multiplier->lane;
    int rank = span->rank, twist = unknown->family.twist;
    Fingerprint space = {0};
    for (int i = 0; i < unknown->domain.count; i++) {
        int lanes = rank + width;
        const element *v = twisted(f, unknown->domain.item[i]->lane, twist, space.lane, lanes);
        lanes_multiply(f, space.lane, multiplier, v, lanes);
        span_residual(span, space.lane, out[i], width);
    }
    /* Row i is 1 at pivot i and 0 at the other pivots, so reducing its product takes that one row.
     */
    for (int i = 0; !unknown->domain.count && i < rank; i++) {
        const element *row = span->row[i] + rank, *v = twisted(f, row, twist, space.lane, width);
        lanes_multiply_sub(f, out[i], multiplier + rank, v, multiplier[i], row, width);
    }
}

/* Eliminates in order, and lists the equations that depend on earlier ones. */
static int eliminate(Gap *gap, int count, int columns, int width, int *dependent) {
    const Field *f = gap->draft->span.field;
    int found = 0;
    for (int i = 0, column = 0; i < count; i++) {
        element *pivot = gap->equation[i];
        if (column == columns || !pivot[column]) {
            dependent[found++] = i;
            continue;
        }
        int rest = count - i - 1;
        if (width == columns && column + 1 + rest < width) width = columns = column + 1 + rest;
        lanes_eliminate(f, (element *)(gap->equation + i + 1), SPAN_STRIDE, rest, pivot, column++,
                        width);
    }
    return found;
}

/* Writes the helper's equations, the unknown's, and the targets. Returns how many are not targets.
 */
static int write_system(Gap *gap, const Unknown *helper, const Unknown *unknown, int columns) {
    const Span *span = &gap->draft->span;
    int first = helper ? equation_count(span, helper) : 0;
    int count = first + equation_count(span, unknown);
    if (helper) write_equations(span, helper, gap->equation, columns);
    write_equations(span, unknown, gap->equation + first, columns);
    for (int i = 0; i < gap->count; i++)
        memcpy(gap->equation[count + i], gap->target[i],
               (size_t)whole_blocks(columns) * sizeof(element));
    return count;
}

static bool is_solvable(Gap *gap, const Unknown *helper, const Unknown *unknown, int columns) {
    int dependent[MAX_EQUATIONS], count = write_system(gap, helper, unknown, columns);
    int found = eliminate(gap, count + gap->count, columns, columns, dependent);
    return found && dependent[found - 1] >= count;
}

/* The order of the spanning set decides which solution elimination finds. */
static void shuffle_domain(const Gap *gap, Pool *domain, Random *random) {
    if (domain->count) {
        pool_shuffle(domain, random);
        return;
    }
    const Circuit *circuit = gap->draft->circuit;
    Pool values = {0};
    for (int i = 0; i < circuit->size; i++) pool_add(&values, &circuit->value[i]);
    pool_shuffle(&values, random);
    *domain = *gap->near;
    pool_shuffle(domain, random);
    int wanted = below(random, MAX_SUGGESTED + 1);
    if (domain->count > wanted) domain->count = wanted;
    for (int i = 0; i < values.count; i++) pool_add(domain, values.item[i]);
    if (chance(random, 30)) pool_shuffle(domain, random);
}

/* The v of a dependent equation, from how much of each member of the domain went into it. */
static bool read_solution(const Span *span, const Unknown *unknown, const element *shares,
                          Form *v) {
    const Field *f = span->field;
    memset(v, 0, sizeof *v);
    for (int i = 0; i < unknown->domain.count; i++) {
        element share = shares[i];
        if (!share) continue;
        for (int n = unknown->family.twist; n; n--) share = frobenius_root(f, share);
        Form member;
        span_coordinates(span, unknown->domain.item[i], &member);
        form_add(f, v, share, &member);
    }
    form_normalise(f, v);
    return v->support != 0;
}

static bool random_solution(Gap *gap, const Unknown *helper, Unknown *unknown, int columns,
                            Random *random, Form *v) {
    const Span *span = &gap->draft->span;
    const Field *f = span->field;
    shuffle_domain(gap, &unknown->domain, random);
    int size = unknown->domain.count, shares = columns, dependent[MAX_EQUATIONS];
    int count = write_system(gap, helper, unknown, columns);
    for (int i = 0; i < count + gap->count; i++) {
        memset(gap->equation[i] + shares, 0, (size_t)size * sizeof(element));
        if (count - size <= i && i < count) gap->equation[i][shares + i - (count - size)] = 1;
    }
    int found = eliminate(gap, count + gap->count, columns, shares + size, dependent), kernel = 0;
    while (kernel < found && dependent[kernel] < count) kernel++;
    if (kernel == found) return false;
    const element *solution = gap->equation[dependent[kernel + below(random, found - kernel)]];
    if (!read_solution(span, unknown, solution + shares, v)) return false;
    /* Any other solution, or any v whose product is known already, may be added. */
    for (int tries = chance(random, 30) ? 4 : 0; tries; tries--) {
        const element *equation = gap->equation[dependent[below(random, found)]];
        Form other;
        if (!read_solution(span, unknown, equation + shares, &other)) continue;
        if (forms_proportional(f, v, &other)) continue;
        form_add(f, v, chance(random, 50) ? 1 : f->minus_one, &other);
        form_normalise(f, v);
        break;
    }
    return true;
}

bool gap_solve(Gap *gap, const Family *helper, Family family, Random *random, Form *v) {
    const Span *span = &gap->draft->span;
    Unknown unknown, second, *other = helper ? &second : NULL;
    if (!choose_domain(gap, family, &unknown)) return false;
    if (helper && !choose_domain(gap, *helper, other)) return false;
    /* With fewer lanes than equations, a solution could be an accident. */
    int columns =
        equation_count(span, &unknown) + (other ? equation_count(span, other) : 0) + gap->count;
    return columns <= free_lanes(span) && is_solvable(gap, other, &unknown, columns) &&
           random_solution(gap, other, &unknown, columns, random, v);
}
