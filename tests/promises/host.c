/* A program written against the first release, for P-256 with the prefix `ec`. Never edit it. */

#include <string.h>

#include "ec.h"

#define REQUIRE(condition) if (!(condition)) return __LINE__

int main(void)
{
    /* The first bytes of the x of 3*G. */
    const uint8_t expected[] = {0x04, 0x5e, 0xcb, 0xe4, 0xd1, 0xa6, 0x33, 0x0a, 0x44};
    uint8_t three[EC_SCALAR_BYTES] = {0}, base[ec_POINT_BYTES], bytes[ec_POINT_BYTES];
    uint8_t small[ec_COMPRESSED_BYTES], x[ec_FIELD_BYTES];
    ec_affine A, B;
    ec_point P, Q, R;
    ec_element e;

    three[sizeof three - 1] = 3;
    ec_encode(base, &ec_GENERATOR);
    REQUIRE(ec_mul_bytes(bytes, three, base) == 0 && !memcmp(bytes, expected, sizeof expected));
    REQUIRE(ec_decode(&A, bytes) == 0 && !A.infinity);
    ec_compress(small, &A);
    REQUIRE(ec_decompress(&B, small) == 0 && ec_fe_equal(&A.y, &B.y));

    ec_point_from_affine(&P, &ec_GENERATOR);
    ec_formula_double(&Q, &P);
    ec_formula_add(&Q, &Q, &P);
    ec_point_from_affine(&R, &A);
    REQUIRE(ec_point_equal(&Q, &R));

    /* The members are Jacobian coordinates. */
    ec_fe_square(&e, &Q.Z);
    ec_fe_inverse(&e, &e);
    ec_fe_mul(&e, &e, &Q.X);
    ec_fe_to_bytes(x, &e);
    REQUIRE(!memcmp(x, bytes + 1, sizeof x));

    ec_point_subtract(&Q, &Q, &R);
    ec_point_to_affine(&B, &Q);
    REQUIRE(ec_point_is_neutral(&Q) && B.infinity == 1);

    memset(base, 0, sizeof base);
    REQUIRE(ec_mul_bytes(bytes, three, base) == 0 && !memcmp(bytes, base, sizeof base));
    base[0] = 4;
    REQUIRE(ec_mul_bytes(bytes, three, base) == ec_NOT_ON_CURVE && bytes[0] == 0);
    base[0] = 5;
    REQUIRE(ec_decode(&A, base) == ec_NOT_CANONICAL);
    return 0;
}
