/* EC_POINT_mul with an affine result. Decoding tests the curve, but not the subgroup. */
#include "contestant.h"

#include <openssl/ec.h>
#include <openssl/objects.h>

static EC_GROUP *group;
static EC_POINT *point, *product;
static BIGNUM *scalar, *x, *y;
static BN_CTX *context;
static uint8_t encoded[1 + 2 * FIELD_BYTES];

void prepare(const uint8_t *first, const uint8_t *second)
{
    if (!group) {
        group = EC_GROUP_new_by_curve_name(OBJ_sn2nid(CURVE));
        point = EC_POINT_new(group);
        product = EC_POINT_new(group);
        x = BN_new();
        y = BN_new();
        context = BN_CTX_new();
    }
    scalar = BN_bin2bn(first, SCALAR_BYTES, scalar);
    memcpy(encoded, second, sizeof encoded);
}

void run(size_t count)
{
    while (count-- && EC_POINT_oct2point(group, point, encoded, sizeof encoded, context)) {
        EC_POINT_mul(group, product, NULL, point, scalar, context);
        EC_POINT_get_affine_coordinates(group, product, x, y, context);
    }
}

void result(uint8_t *out)
{
    out[0] = 4;
    BN_bn2binpad(x, out + 1, FIELD_BYTES);
    BN_bn2binpad(y, out + 1 + FIELD_BYTES, FIELD_BYTES);
}
