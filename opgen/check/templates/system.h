/*
 * What opgen's own programs need of a system. With OPGEN_BARE the compiler knows of none, and bare.c
 * makes Linux's calls, which a user-mode emulator answers.
 */

#include <stddef.h>
#include <stdint.h>

#ifdef OPGEN_BARE

#ifdef __cplusplus
extern "C" {
#endif
void opgen_receive(void *buffer, size_t length);
void opgen_send(const void *buffer, size_t length);
long opgen_write(int file, const void *buffer, size_t length);
void opgen_exit(int status);
#ifdef __cplusplus
}
#endif

static void opgen_open(void) {}
static void opgen_flush(void) {}
static uint64_t opgen_nanoseconds(void) { return 0; }

#else

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

#define opgen_write write
#define opgen_exit exit

static void opgen_open(void)
{
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
}

static void opgen_receive(void *buffer, size_t length)
{
    if (fread(buffer, 1, length, stdin) != length) {
        exit(0);
    }
}

static void opgen_send(const void *buffer, size_t length)
{
    fwrite(buffer, 1, length, stdout);
}

static void opgen_flush(void)
{
    fflush(stdout);
}

static uint64_t opgen_nanoseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
