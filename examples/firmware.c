/* ECDSA on P-256 with little stack, for `--profile small`. The caller hashes, and makes nonces. */

#include "p256.h"

enum { SCALAR = p256_SCALAR_BYTES, POINT = p256_POINT_BYTES };

static void reduce(p256_scalar *out, const uint8_t data[SCALAR])
{
    uint8_t wide[2 * SCALAR];
    for (size_t i = 0; i < SCALAR; i++) {
        wide[i] = 0;
        wide[SCALAR + i] = data[i];
    }
    p256_scalar_reduce_bytes(out, wide);
}

/* r || s. The nonce is secret, uniform from 1 to n - 1 and used once. On failure, take another. */
int ecdsa_sign(uint8_t signature[2 * SCALAR], const uint8_t key[SCALAR],
               const uint8_t digest[SCALAR], const uint8_t nonce[SCALAR])
{
    uint8_t point[POINT];
    p256_scalar r, s, t;

    if (p256_mul_base_bytes(point, nonce) || p256_scalar_from_bytes(&s, key))
        return 1;
    reduce(&r, point + 1);
    p256_scalar_mul(&s, &s, &r);
    reduce(&t, digest);
    p256_scalar_add(&s, &s, &t);
    if (p256_scalar_from_bytes(&t, nonce))
        return 1;
    p256_scalar_inverse(&t, &t);
    p256_scalar_mul(&s, &s, &t);
    p256_scalar_to_bytes(signature, &r);
    p256_scalar_to_bytes(signature + SCALAR, &s);
    return (int)(p256_scalar_is_zero(&r) | p256_scalar_is_zero(&s));
}

/* 0 if the x of (e*G + r*Q)/s is r. A point's first byte is 0 if it is at infinity. */
int ecdsa_verify(const uint8_t public_key[POINT], const uint8_t digest[SCALAR],
                 const uint8_t signature[2 * SCALAR])
{
    uint8_t point[POINT], *a = point, *b = point + SCALAR; /* a result may alias an argument */
    p256_scalar r, s, t;

    if (p256_scalar_from_bytes(&r, signature) || p256_scalar_from_bytes(&s, signature + SCALAR))
        return 1;
    if (p256_scalar_is_zero(&r) || p256_scalar_is_zero(&s) || public_key[0] == 0)
        return 1;
    p256_scalar_inverse(&s, &s);
    reduce(&t, digest);
    p256_scalar_mul(&t, &t, &s);
    p256_scalar_to_bytes(a, &t);
    p256_scalar_mul(&t, &r, &s);
    p256_scalar_to_bytes(b, &t);
    if (p256_mul_add_bytes_vartime(point, a, b, public_key) || point[0] == 0)
        return 1;
    reduce(&t, point + 1);
    return !p256_scalar_equal(&t, &r);
}
