#include "field.h"

#include <stdlib.h>
#include <string.h>

/* The loops below are exact, so the CPU decides their speed and nothing else. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(WALK_PORTABLE)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* a + c*b, digit by digit in base p. */
static uint32_t add_digits(uint32_t a, uint32_t c, uint32_t b, uint32_t p) {
    uint32_t sum = a;
    for (uint32_t place = 1; c && b; place *= p, a /= p, b /= p)
        sum += ((a + c * b) % p - a % p) * place;
    return sum;
}

static bool build_tables(Field *f, uint32_t reduction) {
    uint32_t size = f->units + 1;
    f->logs = calloc(3 * (size_t)size, sizeof(element));
    if (!f->logs) return false;
    f->powers = f->logs + size;
    f->one_plus = f->powers + size;
    for (uint32_t log = 1, x = 1; log < size; log++) {
        f->logs[x] = log;
        f->powers[log] = x;
        x = add_digits(x * f->p % size, x * f->p / size, reduction, f->p);
    }
    for (uint32_t log = 1; log < size; log++)
        f->one_plus[log - 1] = f->logs[add_digits(f->powers[log], 1, 1, f->p)];
    return true;
}

Field *field_new(uint32_t p, int degree, uint32_t reduction) {
    Field *f = calloc(1, sizeof *f);
    if (!f) return NULL;
    f->p = f->units = p;
    for (int i = 1; i < degree; i++) f->units *= p;
    f->units -= 1;
    if (degree > 1 && !build_tables(f, reduction)) {
        free(f);
        return NULL;
    }
    f->minus_one = field_import(f, p - 1);
    return f;
}

element field_import(const Field *f, uint32_t integer) {
    return f->logs ? f->logs[integer] : integer;
}

uint32_t field_export(const Field *f, element a) { return f->logs ? f->powers[a] : a; }

element power(const Field *f, element a, uint32_t exponent) {
    if (f->logs && a) return (element)((uint64_t)(a - 1) * exponent % f->units) + 1;
    element result = 1;
    for (; exponent; exponent >>= 1, a = mul(f, a, a))
        if (exponent & 1) result = mul(f, result, a);
    return result;
}

element inverse(const Field *f, element a) {
    if (f->logs) return power(f, a, f->units - 1);
    int32_t multiple = 0, next_multiple = 1;
    for (uint32_t rest = f->p; a;) { /* Euclid's algorithm */
        uint32_t quotient = rest / a, remainder = rest % a;
        int32_t following = multiple - (int32_t)quotient * next_multiple;
        rest = a, a = remainder;
        multiple = next_multiple, next_multiple = following;
    }
    return reduce_once((uint32_t)multiple + f->p, f->p);
}

element frobenius_root(const Field *f, element a) { return power(f, a, (f->units + 1) / f->p); }

/* Modulo a prime, floating point estimates each quotient to within one, and the remainder is then
 * found exactly in 32 bits. Compilers vectorise that well for every instruction set. */
static inline double real(element a) { return (int32_t)a; }

static inline element remainder_of(uint32_t low_bits, double quotient, uint32_t p) {
    uint32_t floor_plus_p = (uint32_t)(int32_t)(quotient + (p - 0.5));
    return reduce_once(low_bits - (floor_plus_p - p) * p, p);
}

#define EACH_BLOCK(start, from, width)                                                             \
    for (ptrdiff_t start = (from); start < (width); start += BLOCK)
#define EACH_LANE(i) _Pragma("GCC unroll 1") for (ptrdiff_t i = 0; i < BLOCK; i++)

void lanes_multiply(const Field *f, element *out, const element *a, const element *b, int width) {
    lanes_multiply_sub(f, out, a, b, 0, b, width);
}

/* Each block is built aside, which frees the compiler from asking whether rows overlap. */
VECTORISED void lanes_multiply_sub(const Field *f, element *out, const element *a, const element *b,
                                   element c, const element *x, int width) {
    const uint32_t p = f->p, units = f->units, minus_c = neg(f, c);
    const double over_p = 1.0 / p, c_over_p = real(c) * over_p;
    EACH_BLOCK(start, 0, width) {
        const element *u = a + start, *v = b + start, *w = x + start;
        element block[BLOCK];
        if (f->logs && !c) {
            EACH_LANE(i) block[i] = log_product(u[i], v[i], units);
        } else if (f->logs) {
            EACH_LANE(i)
                block[i] = log_sum(log_product(u[i], v[i], units),
                                   log_product(minus_c, w[i], units), units, f->one_plus);
        } else {
            EACH_LANE(i)
                block[i] =
                    remainder_of(u[i] * v[i] - c * w[i],
                                 real(u[i]) * real(v[i]) * over_p - c_over_p * real(w[i]), p);
        }
        memcpy(out + start, block, sizeof block);
    }
}

/* out += c*x in an extension, for a nonzero c. It stops at `width`, not at a block's end. */
static void add_multiple(const Field *f, element *restrict out, element c, const element *x,
                         int width) {
    const uint32_t units = f->units;
    const element *one_plus = f->one_plus;
    for (int i = 0; i < width; i++) {
        if (!x[i]) continue;
        uint32_t log = reduce_once(x[i] + c - 2, units);
        element factor = out[i] ? one_plus[reduce_once(out[i] - 1 + units - log, units)] : 1;
        out[i] = factor ? reduce_once(log + factor - 1, units) + 1 : 0;
    }
}

static void combine_logs(const Field *f, element *restrict out, const element *coefficients,
                         const element *rows, int stride, int count, int width) {
    memset(out, 0, (size_t)whole_blocks(width) * sizeof *out);
    for (; count; count--, rows += stride)
        if (*coefficients++) add_multiple(f, out, coefficients[-1], rows, width);
}

VECTORISED void lanes_combine(const Field *f, element *out, const element *coefficients,
                              const element *rows, int stride, int count, int width) {
    if (f->logs) {
        combine_logs(f, out, coefficients, rows, stride, count, width);
        return;
    }
    const uint32_t p = f->p;
    const double over_p = 1.0 / p;
    EACH_BLOCK(start, 0, width) {
        element sum[BLOCK] = {0};
        double size[BLOCK] = {0};
        for (ptrdiff_t j = 0; j < count; j++) {
            const element c = coefficients[j], *row = rows + j * stride + start;
            if (!c) continue;
            EACH_LANE(i) sum[i] += c * row[i], size[i] += real(c) * real(row[i]);
        }
        EACH_LANE(i) { /* the quotient of a long sum takes two steps */
            int32_t high = (int32_t)(size[i] * (over_p / 256));
            sum[i] = remainder_of(sum[i] - 256u * p * (uint32_t)high,
                                  size[i] * over_p - 256.0 * high, p);
        }
        memcpy(out + start, sum, sizeof sum);
    }
}

VECTORISED void lanes_eliminate(const Field *f, element *rows, int stride, int count,
                                const element *pivot, int column, int width) {
    const uint32_t p = f->p, units = f->units, scale = pivot[column];
    const double over_p = 1.0 / p, scale_over_p = real(scale) * over_p;
    for (; count; count--, rows += stride) {
        const element c = rows[column];
        if (!c) continue;
        if (f->logs) {
            const element factor = mul(f, neg(f, c), reduce_once(units + 1 - scale, units) + 1);
            add_multiple(f, rows + column, factor, pivot + column, width - column);
            continue;
        }
        const double c_over_p = real(c) * over_p;
        EACH_BLOCK(start, column / BLOCK * BLOCK, width) {
            const element *u = rows + start, *v = pivot + start;
            element block[BLOCK];
            EACH_LANE(i)
                block[i] = remainder_of(scale * u[i] - c * v[i],
                                        scale_over_p * real(u[i]) - c_over_p * real(v[i]), p);
            memcpy(rows + start, block, sizeof block);
        }
    }
}
