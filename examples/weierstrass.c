/* ECDH and ECDSA, on a curve whose order fills whole bytes and is no longer than SHA-256. */

#include <openssl/rand.h>
#include <openssl/sha.h>

#include "arguments.h"

enum { FIELD = CURVE(FIELD_BYTES), SCALAR = CURVE(SCALAR_BYTES), POINT = CURVE(POINT_BYTES) };
typedef CURVE(scalar) scalar;

static void reduce(scalar *out, const uint8_t *data, size_t length)
{
    uint8_t wide[2 * SCALAR] = {0};
    memcpy(wide + sizeof wide - length, data, length);
    CURVE(scalar_reduce_bytes)(out, wide);
}

static void hash(scalar *out, const char *message)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256((const uint8_t *)message, strlen(message), digest);
    reduce(out, digest, SCALAR);
}

/* r || s, where r is the x of k*G, and s = (e + r*d)/k. */
static int sign(uint8_t *signature, const uint8_t *key, const char *message)
{
    uint8_t random[2 * SCALAR], nonce[SCALAR], point[POINT];
    scalar d, e, k, r, s;

    if (CURVE(scalar_from_bytes)(&d, key))
        return 1;
    hash(&e, message);
    do {
        if (RAND_priv_bytes(random, sizeof random) != 1)
            return 1;
        CURVE(scalar_reduce_bytes)(&k, random);
        CURVE(scalar_to_bytes)(nonce, &k);
        if (CURVE(mul_base_bytes)(point, nonce))
            return 1;
        reduce(&r, point + 1, FIELD);
        CURVE(scalar_mul)(&s, &r, &d);
        CURVE(scalar_add)(&s, &s, &e);
        CURVE(scalar_inverse)(&k, &k);
        CURVE(scalar_mul)(&s, &s, &k);
    } while (CURVE(scalar_is_zero)(&r) | CURVE(scalar_is_zero)(&s));
    CURVE(scalar_to_bytes)(signature, &r);
    CURVE(scalar_to_bytes)(signature + SCALAR, &s);
    return 0;
}

/* The x of (e*G + r*Q)/s must be r. A point's first byte is 0 if it is at infinity. */
static int verify(const uint8_t *public_key, const char *message, const uint8_t *signature)
{
    uint8_t a[SCALAR], b[SCALAR], point[POINT];
    scalar e, r, s, t;

    if (CURVE(scalar_from_bytes)(&r, signature) || CURVE(scalar_from_bytes)(&s, signature + SCALAR))
        return 1;
    if (CURVE(scalar_is_zero)(&r) || CURVE(scalar_is_zero)(&s) || public_key[0] == 0)
        return 1;
    hash(&e, message);
    CURVE(scalar_inverse)(&s, &s);
    CURVE(scalar_mul)(&t, &e, &s);
    CURVE(scalar_to_bytes)(a, &t);
    CURVE(scalar_mul)(&t, &r, &s);
    CURVE(scalar_to_bytes)(b, &t);
    if (CURVE(mul_add_bytes_vartime)(point, a, b, public_key) || point[0] == 0)
        return 1;
    reduce(&t, point + 1, FIELD);
    return !CURVE(scalar_equal)(&t, &r);
}

int main(int argc, char **argv)
{
    uint8_t key[SCALAR], point[POINT], x[FIELD], signature[2 * SCALAR];

    if (is_command(argc, argv, "public", 1)) {
        read_hex(key, SCALAR, argv[2]);
        return CURVE(mul_base_bytes)(point, key) ? 1 : print_hex(point, POINT);
    }
    if (is_command(argc, argv, "shared", 2)) {
        read_hex(key, SCALAR, argv[2]);
        read_hex(point, POINT, argv[3]);
        return CURVE(ecdh_cofactor)(x, key, point) ? 1 : print_hex(x, FIELD);
    }
    if (is_command(argc, argv, "sign", 2)) {
        read_hex(key, SCALAR, argv[2]);
        return sign(signature, key, argv[3]) ? 1 : print_hex(signature, sizeof signature);
    }
    if (is_command(argc, argv, "verify", 3)) {
        read_hex(point, POINT, argv[2]);
        read_hex(signature, sizeof signature, argv[4]);
        return verify(point, argv[3], signature);
    }
    fprintf(stderr, "usage: %s public KEY | shared KEY PEER\n", argv[0]);
    fprintf(stderr, "    | sign KEY MESSAGE | verify PUBLIC MESSAGE SIGNATURE\n");
    return 2;
}
