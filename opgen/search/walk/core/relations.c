/* Sparse linear relations among monomials in a few values, each known at many random inputs.
 *
 * Value 0 is the target t, and a relation N + t*D = 0 gives it as a quotient. In reduced echelon
 * form every column without a pivot is a minimal relation, and exchanging pivots shows others. */
#include <stdlib.h>
#include <string.h>

#include "field.h"
#include "random.h"

enum { SPARE_LANES = 2 };

/* native.py mirrors this structure. */
typedef struct {
    const Field *field;
    int32_t lanes, values, columns;
    const uint32_t *value;    /* `lanes` integers for each value */
    const uint32_t *exponent; /* `values` exponents for each column */
    int32_t exchanges, most;
    uint32_t *relation; /* room for `most` rows of `columns` coefficients */
} Monomials;

typedef struct {
    const Monomials *in;
    const Field *field;
    int columns, rank, stride, count;
    element *rows;    /* the matrix, one lane to a row */
    element *first;   /* its first two rows as they were, and a row of ones */
    int *pivot;       /* each row's column */
    int *terms;       /* for each relation found, its length */
    element *divisor; /* and its D, up to a constant */
} Matrix;

static element *row(const Matrix *m, int index) { return m->rows + (size_t)index * m->stride; }

static uint32_t exponent(const Matrix *m, int column, int value) {
    return m->in->exponent[column * m->in->values + value];
}

static void fill(Matrix *m) {
    const Monomials *in = m->in;
    for (int lane = 0; lane < in->lanes; lane++) {
        element *out = row(m, lane);
        for (int j = 0; j < in->columns; j++) out[j] = 1;
        for (int i = 0; i < in->values; i++) {
            element x = field_import(m->field, in->value[i * in->lanes + lane]);
            for (int j = 0; j < in->columns; j++)
                out[j] = mul(m->field, out[j], power(m->field, x, exponent(m, j, i)));
        }
    }
    memcpy(m->first, m->rows, 2 * (size_t)m->stride * sizeof(element));
    for (int j = 0; j < m->stride; j++) m->first[2 * m->stride + j] = 1;
}

/* Makes `column` the pivot of row `index`, among the first `height` rows. */
static void set_pivot(Matrix *m, int index, int column, int height) {
    const element *ones = m->first + 2 * m->stride;
    element *top = row(m, index), scale = inverse(m->field, top[column]);
    for (int j = 0; j < m->columns; j++) top[j] = mul(m->field, top[j], scale);
    for (int i = 0; i < height; i++) {
        element *other = row(m, i);
        if (i != index && other[column])
            lanes_multiply_sub(m->field, other, other, ones, other[column], top, m->columns);
    }
    m->pivot[index] = column;
}

/* Gives up the later columns once so few lanes are left that a relation could be an accident. */
static void reduce(Matrix *m) {
    int lanes = m->in->lanes;
    for (int column = 0; column < m->columns; column++) {
        int below = m->rank;
        while (below < lanes && !row(m, below)[column]) below++;
        if (below == lanes) continue;
        if (m->rank + SPARE_LANES > lanes) {
            m->columns = column;
            return;
        }
        element *a = row(m, m->rank), *b = row(m, below);
        for (int j = 0; j < m->columns; j++) {
            element swapped = a[j];
            a[j] = b[j], b[j] = swapped;
        }
        set_pivot(m, m->rank++, column, lanes);
    }
}

static bool has_common_factor(const Matrix *m, int column) {
    for (int value = 0; value < m->in->values; value++) {
        bool is_common = exponent(m, column, value);
        for (int i = 0; i < m->rank && is_common; i++)
            is_common = !row(m, i)[column] || exponent(m, m->pivot[i], value);
        if (is_common) return true;
    }
    return false;
}

/* The ratio of t*D in two lanes, or 0 if the relation lacks the target. */
static element divisor_of(const Matrix *m, int column) {
    const Field *f = m->field;
    element sum[2] = {0};
    for (int lane = 0; lane < 2; lane++) {
        const element *monomial = m->first + lane * m->stride;
        if (exponent(m, column, 0)) sum[lane] = neg(f, monomial[column]);
        for (int i = 0; i < m->rank; i++)
            if (exponent(m, m->pivot[i], 0))
                sum[lane] = add(f, sum[lane], mul(f, row(m, i)[column], monomial[m->pivot[i]]));
    }
    return sum[1] ? mul(f, sum[0], inverse(f, sum[1])) : 0;
}

/* Keeps the shortest relation for each D, and of those the `most` shortest. */
static void offer(Matrix *m, int column) {
    int terms = 1, place = 0, longest = 0;
    for (int i = 0; i < m->rank; i++) {
        if (m->pivot[i] == column) return;
        terms += row(m, i)[column] != 0;
    }
    for (int i = 1; i < m->count; i++)
        if (m->terms[i] >= m->terms[longest]) longest = i;
    if (m->count == m->in->most && terms >= m->terms[longest]) return;
    element divisor = divisor_of(m, column);
    if (!divisor || has_common_factor(m, column)) return;
    while (place < m->count && m->divisor[place] != divisor) place++;
    if (place < m->count && terms >= m->terms[place]) return;
    if (place == m->in->most) place = longest;
    if (place == m->count) m->count++;
    m->terms[place] = terms, m->divisor[place] = divisor;
    uint32_t *out = m->in->relation + (size_t)place * m->in->columns;
    memset(out, 0, (size_t)m->in->columns * sizeof *out);
    out[column] = field_export(m->field, m->field->minus_one);
    for (int i = 0; i < m->rank; i++) out[m->pivot[i]] = field_export(m->field, row(m, i)[column]);
}

static void exchange(Matrix *m, Random *random) {
    int index = below(random, m->rank), chosen = -1, choices = 0;
    const element *top = row(m, index);
    for (int j = 0; j < m->columns; j++)
        if (top[j] && j != m->pivot[index] && !below(random, ++choices)) chosen = j;
    if (chosen < 0) return;
    set_pivot(m, index, chosen, m->rank);
    for (int j = 0; j < m->columns; j++)
        if (top[j]) offer(m, j);
}

/* Returns the number of relations, or -1 if memory ran out. There are at least two lanes. */
int relations_find(const Monomials *in) {
    Matrix m = {.in = in, .field = in->field, .columns = in->columns, .count = -1};
    m.stride = whole_blocks(in->columns);
    m.rows = calloc((size_t)in->lanes * m.stride, sizeof(element));
    m.first = calloc(3 * (size_t)m.stride, sizeof(element));
    m.pivot = calloc((size_t)in->lanes, sizeof(int));
    m.terms = calloc((size_t)in->most, sizeof(int));
    m.divisor = calloc((size_t)in->most, sizeof(element));
    if (m.rows && m.first && m.pivot && m.terms && m.divisor) {
        Random random = {0};
        m.count = 0;
        fill(&m);
        reduce(&m);
        for (int j = 0; j < m.columns; j++) offer(&m, j);
        for (int i = 0; i < in->exchanges && m.rank; i++) exchange(&m, &random);
    }
    free(m.divisor);
    free(m.terms);
    free(m.pivot);
    free(m.first);
    free(m.rows);
    return m.count;
}
