/* The field that fingerprints live in: GF(p) for a 30-bit p, or a small GF(2^m) or GF(3^m).
 *
 * A prime field keeps its elements as they are. An extension keeps 1 + the logarithm, and adds
 * through a table of Zech logarithms. In both, zero is 0 and one is 1. */
#ifndef FIELD_H
#define FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t element;

typedef struct {
    uint32_t p, units; /* the characteristic, and the number of nonzero elements */
    element minus_one;
    element *one_plus, *logs, *powers; /* extension: tables; NULL in a prime field */
} Field;

/* Row operations work on whole blocks of lanes, so every row has a block to spare. */
enum { BLOCK = 16 };

static inline int whole_blocks(int lanes) { return (lanes + BLOCK - 1) / BLOCK * BLOCK; }
static inline uint32_t reduce_once(uint32_t x, uint32_t n) { return x - n < x ? x - n : x; }

static inline element log_product(element a, element b, uint32_t units) {
    return (reduce_once(a + b - 2, units) + 1) & -(uint32_t)((a != 0) & (b != 0));
}

static inline element log_sum(element a, element b, uint32_t units, const element *one_plus) {
    element sum = log_product(a, one_plus[(int32_t)reduce_once(units + b - a, units)], units);
    return ((a != 0) & (b != 0)) ? sum : a | b;
}

static inline element mul(const Field *f, element a, element b) {
    return f->logs ? log_product(a, b, f->units) : (element)((uint64_t)a * b % f->p);
}

static inline element add(const Field *f, element a, element b) {
    return f->logs ? log_sum(a, b, f->units, f->one_plus) : reduce_once(a + b, f->p);
}

static inline element neg(const Field *f, element a) {
    return f->logs ? log_product(a, f->minus_one, f->units) : reduce_once(f->p - a, f->p);
}

static inline bool is_sign(const Field *f, element a) { return a == 1 || a == f->minus_one; }

/* One of a and -a, the same for both. */
static inline element magnitude(const Field *f, element a) {
    element opposite = neg(f, a);
    return a < opposite ? a : opposite;
}

/* a*d - b*c */
static inline element determinant(const Field *f, element a, element b, element c, element d) {
    return add(f, mul(f, a, d), neg(f, mul(f, b, c)));
}

/* Outside the core, an element is the integer sum(c_i * p^i). `reduction` is t^degree in that
 * form, for a t that generates the units. */
Field *field_new(uint32_t p, int degree, uint32_t reduction);
element field_import(const Field *f, uint32_t integer);
uint32_t field_export(const Field *f, element a);

element power(const Field *f, element a, uint32_t exponent);
element inverse(const Field *f, element a);
/* The p-th root, in an extension. */
element frobenius_root(const Field *f, element a);

/* out = a*b, lane by lane. */
void lanes_multiply(const Field *f, element *out, const element *a, const element *b, int width);
/* out = a*b - c*x */
void lanes_multiply_sub(const Field *f, element *out, const element *a, const element *b, element c,
                        const element *x, int width);
/* out = the sum of coefficients[i] * (row i), where row i starts at rows + i*stride. */
void lanes_combine(const Field *f, element *out, const element *coefficients, const element *rows,
                   int stride, int count, int width);
/* Clears `column` in each row with a multiple of `pivot`, which is zero before that column. To
 * spare an inverse, a row may be scaled by pivot[column]. */
void lanes_eliminate(const Field *f, element *rows, int stride, int count, const element *pivot,
                     int column, int width);

#endif
