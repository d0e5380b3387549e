/* Exchanges a key, signs and verifies, and reports the results and the stack that each took. */

#include "p256.h"
#include "system.h"

enum { SCALAR = p256_SCALAR_BYTES, POINT = p256_POINT_BYTES, PAINTED = 16384, PAINT = 0xA5 };

int ecdsa_sign(uint8_t *signature, const uint8_t *key, const uint8_t *digest, const uint8_t *nonce);
int ecdsa_verify(const uint8_t *public_key, const uint8_t *digest, const uint8_t *signature);

static struct {
    uint8_t key[SCALAR], digest[SCALAR], nonce[SCALAR], public_key[POINT], peer[POINT];
} in;

static struct {
    uint32_t status[3], stack[3];
    uint8_t shared[SCALAR], signature[2 * SCALAR];
} out;

int main(void)
{
    volatile uint8_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));

    opgen_receive(&in, sizeof in);
    for (int job = 0; job < 3; job++) {
        int depth;
        for (depth = 1; depth <= PAINTED; depth++)
            top[-depth] = PAINT;
        out.status[job] = job == 0   ? p256_ecdh(out.shared, in.key, in.peer)
                          : job == 1 ? ecdsa_sign(out.signature, in.key, in.digest, in.nonce)
                                     : ecdsa_verify(in.public_key, in.digest, out.signature);
        for (depth = PAINTED; top[-depth] == PAINT; depth--)
            ;
        out.stack[job] = depth;
    }
    opgen_send(&out, sizeof out);
    return 0;
}
