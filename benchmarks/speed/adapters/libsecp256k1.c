/* The constant-time multiplication behind ECDH, with a "hash" that copies the affine result, or
 * with BASE the one that makes a public key. */
#include "contestant.h"

#include <secp256k1_ecdh.h>
#include <secp256k1_preallocated.h>
#include <stdlib.h>

#define LIBRARY(name) rustsecp256k1_v0_14_##name

static LIBRARY(context) *context;
static uint8_t scalar[32], point[65], product[65];

static int copy_point(unsigned char *out, const unsigned char *x, const unsigned char *y, void *_)
{
    out[0] = 4;
    memcpy(out + 1, x, 32);
    memcpy(out + 33, y, 32);
    return 1;
}

static int multiply(void)
{
    LIBRARY(pubkey) key;
    size_t length = sizeof product;
#ifdef BASE
    return LIBRARY(ec_pubkey_create)(context, &key, scalar)
        && LIBRARY(ec_pubkey_serialize)(context, product, &length, &key, SECP256K1_EC_UNCOMPRESSED);
#else
    return LIBRARY(ec_pubkey_parse)(context, &key, point, length)
        && LIBRARY(ecdh)(context, product, &key, scalar, copy_point, NULL);
#endif
}

void prepare(const uint8_t *first, const uint8_t *second)
{
    if (!context) {
        void *memory = malloc(LIBRARY(context_preallocated_size)(SECP256K1_CONTEXT_NONE));
        context = LIBRARY(context_preallocated_create)(memory, SECP256K1_CONTEXT_NONE);
    }
    memcpy(scalar, first, sizeof scalar);
    memcpy(point, second, sizeof point);
}

void run(size_t count)
{
    while (count-- && multiply()) {
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
