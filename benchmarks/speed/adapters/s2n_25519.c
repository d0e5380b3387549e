/* s2n-bignum's X25519, or with BASE its k*G on Edwards25519. All is little-endian. */
#include "contestant.h"

#include <s2n-bignum.h>

static uint64_t scalar[4], u[4], product[8];

void prepare(const uint8_t *first, const uint8_t *second)
{
    memcpy(scalar, first, sizeof scalar);
    memcpy(u, second, sizeof u);
}

void run(size_t count)
{
    while (count--) {
#ifdef BASE
        edwards25519_scalarmulbase(product, scalar);
#else
        curve25519_x25519(product, scalar, u);
#endif
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
