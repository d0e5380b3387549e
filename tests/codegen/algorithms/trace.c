/* Prints the address of each basic block that one scalar multiplication runs.
 * Usage: trace atomic|plain SCALAR POINT, in hexadecimal. */
#include <stdio.h>
#include <string.h>

#include "curve.h"

static int is_tracing;

void __sanitizer_cov_trace_pc(void)
{
    if (is_tracing) {
        printf("%p\n", __builtin_return_address(0));
    }
}

static void read_hex(uint8_t *out, const char *text)
{
    for (size_t i = 0; 2 * i < strlen(text); i++) {
        sscanf(text + 2 * i, "%2hhx", &out[i]);
    }
}

static void double_and_add(const uint8_t *scalar, const curve_affine *P)
{
    curve_point R;
    curve_point_from_affine(&R, P);
    for (size_t i = 0; i < 8 * curve_SCALAR_BYTES; i++) {
        curve_point_double(&R, &R);
        if (scalar[i / 8] >> (7 - i % 8) & 1) {
            curve_point_add_affine(&R, &R, P);
        }
    }
}

int main(int count, char **arguments)
{
    uint8_t scalar[curve_SCALAR_BYTES], point[curve_POINT_BYTES];
    curve_affine P, product;
    if (count != 4) {
        return 2;
    }
    read_hex(scalar, arguments[2]);
    read_hex(point, arguments[3]);
    if (curve_decode(&P, point)) {
        return 1;
    }
    is_tracing = 1;
    if (strcmp(arguments[1], "atomic") == 0) {
        curve_mul_vartime(&product, scalar, &P);
    } else {
        double_and_add(scalar, &P);
    }
    return 0;
}
