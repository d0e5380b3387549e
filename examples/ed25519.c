/* Ed25519. Its integers are little-endian, and the vendored code's scalars are big-endian. */

#include <openssl/evp.h>

#include "arguments.h"

enum { BYTES = 32 };

static void reverse(uint8_t *out, const uint8_t *data, size_t length)
{
    for (size_t i = 0; i < length; i++)
        out[i] = data[length - 1 - i];
}

static void sha512(uint8_t *digest, const uint8_t *head, size_t length, const char *tail)
{
    EVP_MD_CTX *state = EVP_MD_CTX_new();
    if (!state || !EVP_DigestInit(state, EVP_sha512()) || !EVP_DigestUpdate(state, head, length)
        || !EVP_DigestUpdate(state, tail, strlen(tail)) || !EVP_DigestFinal(state, digest, NULL))
        exit(2);
    EVP_MD_CTX_free(state);
}

static void hash(ed25519_scalar *out, const uint8_t *head, size_t length, const char *message)
{
    uint8_t digest[2 * BYTES], wide[2 * BYTES];
    sha512(digest, head, length, message);
    reverse(wide, digest, sizeof digest);
    ed25519_scalar_reduce_bytes(out, wide);
}

static void challenge(ed25519_scalar *k, const uint8_t *R, const uint8_t *A, const char *message)
{
    uint8_t points[2 * BYTES];
    memcpy(points, R, BYTES);
    memcpy(points + BYTES, A, BYTES);
    hash(k, points, sizeof points, message);
}

static void times_base(uint8_t *out, const ed25519_scalar *k)
{
    uint8_t bytes[BYTES];
    ed25519_affine product;
    ed25519_scalar_to_bytes(bytes, k);
    ed25519_mul_base(&product, bytes);
    ed25519_compress(out, &product);
}

/* The secret scalar, and the prefix from which nonces come. */
static void expand(ed25519_scalar *s, uint8_t *prefix, const uint8_t *key)
{
    uint8_t digest[2 * BYTES], wide[2 * BYTES] = {0};
    sha512(digest, key, BYTES, "");
    digest[0] &= 0xF8;
    digest[BYTES - 1] = (digest[BYTES - 1] & 0x7F) | 0x40;
    reverse(wide + BYTES, digest, BYTES);
    ed25519_scalar_reduce_bytes(s, wide);
    memcpy(prefix, digest + BYTES, BYTES);
}

/* R || S, where R = r*G and S = r + k*s. */
static void sign(uint8_t *signature, const uint8_t *key, const char *message)
{
    uint8_t prefix[BYTES], A[BYTES], S[BYTES];
    ed25519_scalar s, r, k;

    expand(&s, prefix, key);
    times_base(A, &s);
    hash(&r, prefix, BYTES, message);
    times_base(signature, &r);
    challenge(&k, signature, A, message);
    ed25519_scalar_mul(&k, &k, &s);
    ed25519_scalar_add(&k, &k, &r);
    ed25519_scalar_to_bytes(S, &k);
    reverse(signature + BYTES, S, BYTES);
}

/* S*G - k*A must be R. A public key need not lie in the subgroup. */
static int verify(const uint8_t *public_key, const char *message, const uint8_t *signature)
{
    uint8_t S[BYTES], k_bytes[BYTES], R[BYTES];
    ed25519_scalar s, k;
    ed25519_affine A, sum;
    ed25519_point point;

    reverse(S, signature + BYTES, BYTES);
    if (ed25519_scalar_from_bytes(&s, S) || ed25519_decompress_any(&A, public_key))
        return 1;
    challenge(&k, signature, public_key, message);
    ed25519_scalar_to_bytes(k_bytes, &k);
    ed25519_point_from_affine(&point, &A);
    ed25519_point_neg(&point, &point);
    ed25519_point_to_affine(&A, &point);
    ed25519_mul_add_any_vartime(&sum, S, k_bytes, &A);
    ed25519_compress(R, &sum);
    return memcmp(R, signature, BYTES) != 0;
}

int main(int argc, char **argv)
{
    uint8_t key[BYTES], prefix[BYTES], signature[2 * BYTES];
    ed25519_scalar s;

    if (is_command(argc, argv, "public", 1)) {
        read_hex(key, BYTES, argv[2]);
        expand(&s, prefix, key);
        times_base(key, &s);
        return print_hex(key, BYTES);
    }
    if (is_command(argc, argv, "sign", 2)) {
        read_hex(key, BYTES, argv[2]);
        sign(signature, key, argv[3]);
        return print_hex(signature, sizeof signature);
    }
    if (is_command(argc, argv, "verify", 3)) {
        read_hex(key, BYTES, argv[2]);
        read_hex(signature, sizeof signature, argv[4]);
        return verify(key, argv[3], signature);
    }
    fprintf(stderr, "usage: %s public KEY | sign KEY MESSAGE\n", argv[0]);
    fprintf(stderr, "    | verify PUBLIC MESSAGE SIGNATURE\n");
    return 2;
}
