/* X25519 or X448. */

#include "arguments.h"

enum { BYTES = CURVE(FIELD_BYTES) };

int main(int argc, char **argv)
{
    uint8_t key[BYTES], u[BYTES] = {BASE_POINT}, result[BYTES];

    if (is_command(argc, argv, "shared", 2)) {
        read_hex(u, BYTES, argv[3]);
    } else if (!is_command(argc, argv, "public", 1)) {
        fprintf(stderr, "usage: %s public KEY | shared KEY PEER\n", argv[0]);
        return 2;
    }
    read_hex(key, BYTES, argv[2]);
    return CURVE(xdh)(result, key, u) ? 1 : print_hex(result, BYTES);
}
