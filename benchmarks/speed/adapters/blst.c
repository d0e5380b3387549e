/* blst's multiplication in G1, after its decoding and its subgroup test. */
#include "contestant.h"

#include <blst.h>

static uint8_t scalar[32], point[96], product[97] = {4};

void prepare(const uint8_t *first, const uint8_t *second)
{
    memcpy(scalar, first, sizeof scalar);
    memcpy(point, second + 1, sizeof point);
}

void run(size_t count)
{
    blst_p1_affine affine;
    while (count-- && !blst_p1_deserialize(&affine, point) && blst_p1_affine_in_g1(&affine)) {
        blst_scalar k;
        blst_p1 multiple;
        blst_scalar_from_bendian(&k, scalar);
        blst_p1_from_affine(&multiple, &affine);
        blst_p1_mult(&multiple, &multiple, k.b, 255);
        blst_p1_serialize(product + 1, &multiple);
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
