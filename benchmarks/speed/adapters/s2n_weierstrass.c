/* s2n-bignum's k*P, or with BLOCK_BITS its k*G, between the decoding and encoding that it leaves
 * to its caller. The macros name its functions for one prime. */
#include "contestant.h"

#include <s2n-bignum.h>

enum { WORDS = (BYTES + 7) / 8 };
typedef uint64_t element[WORDS];

static const element p = {PRIME}, b = {CURVE_B}, one = {ONE};
static uint8_t scalar[BYTES], point[1 + 2 * BYTES], product[1 + 2 * BYTES];

static void load(uint64_t *x, const uint8_t *bytes)
{
    uint64_t padded[WORDS] = {0};
    memcpy((uint8_t *)padded + sizeof padded - BYTES, bytes, BYTES);
    for (int i = 0; i < WORDS; i++) {
        x[i] = __builtin_bswap64(padded[WORDS - 1 - i]);
    }
}

static void store(uint8_t *bytes, const uint64_t *x)
{
    uint64_t padded[WORDS];
    for (int i = 0; i < WORDS; i++) {
        padded[WORDS - 1 - i] = __builtin_bswap64(x[i]);
    }
    memcpy(bytes, (uint8_t *)padded + sizeof padded - BYTES, BYTES);
}

#ifdef BLOCK_BITS
#include "table.h"

static int multiply(uint64_t *xy, const uint64_t *k)
{
    p256_scalarmulbase(xy, k, BLOCK_BITS, table);
    return 1;
}
#else
static int decode(uint64_t *x, const uint8_t *bytes)
{
    element plain;
    load(plain, bytes);
    ENTER(x, plain);
    return (int)bignum_lt(WORDS, plain, WORDS, p);
}

static int multiply(uint64_t *xy, const uint64_t *k)
{
    uint64_t in[3 * WORDS], out[3 * WORDS], *x = in, *y = in + WORDS;
    element left, right, inverse;
    if (point[0] != 4 || !decode(x, point + 1) || !decode(y, point + 1 + BYTES)) {
        return 0;
    }
    SQR(left, x);
    MUL(right, left, x);
    ADD(right, right, b);
    SQR(left, y);
    for (int i = 0; i < 3; i++) {
        ADD(left, left, x);
    }
    if (memcmp(left, right, sizeof left)) {
        return 0;
    }
    memcpy(in + 2 * WORDS, one, sizeof one);
    SCALARMUL(out, k, in);
    INV(inverse, out + 2 * WORDS);
    SQR(left, inverse);
    MUL(right, left, inverse);
    for (int i = 0; i < 2; i++) {
        MUL(inverse, out + i * WORDS, i ? right : left);
        LEAVE(xy + i * WORDS, inverse);
    }
    return 1;
}
#endif

void prepare(const uint8_t *first, const uint8_t *second)
{
    memcpy(scalar, first, sizeof scalar);
    memcpy(point, second, sizeof point);
}

void run(size_t count)
{
    while (count--) {
        uint64_t k[WORDS], xy[2 * WORDS];
        load(k, scalar);
        if (multiply(xy, k)) {
            product[0] = 4;
            store(product + 1, xy);
            store(product + 1 + BYTES, xy + WORDS);
        }
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
