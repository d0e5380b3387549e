/* What the examples share: hexadecimal arguments and results. */

#include <openssl/crypto.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_command(int argc, char **argv, const char *name, int arguments)
{
    return argc == arguments + 2 && strcmp(argv[1], name) == 0;
}

static void read_hex(uint8_t *out, size_t length, const char *text)
{
    size_t found;
    if (!OPENSSL_hexstr2buf_ex(out, length, &found, text, '\0') || found != length) {
        fprintf(stderr, "expected %zu hexadecimal digits\n", 2 * length);
        exit(2);
    }
}

static int print_hex(const uint8_t *data, size_t length)
{
    for (size_t i = 0; i < length; i++)
        printf("%02x", data[i]);
    printf("\n");
    return 0;
}
