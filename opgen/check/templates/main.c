/*
 * Calls the functions of one generated output for opgen/check/driver.py.
 *
 * It first writes the name of the path that was compiled. A request is four words (function,
 * repetitions, calls, slots), then for each slot three more (the slot whose buffer it uses, its
 * length, whether it is secret) and, if the buffer is its own, its bytes. Each call has an equal
 * share of each buffer. The reply is the nanoseconds taken and Valgrind's new errors, then a byte
 * for each call's status, then each buffer.
 */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#ifdef OPGEN_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_DEFINED(address, length) ((void)(address), (void)(length))
#define VALGRIND_MAKE_MEM_UNDEFINED(address, length) ((void)(address), (void)(length))
#define VALGRIND_COUNT_ERRORS 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

extern const char opgen_path[];
int opgen_call(uint32_t function, void *const *slot);

void opgen_declassify(void *address, size_t length)
{
    (void)VALGRIND_MAKE_MEM_DEFINED(address, length);
}

#ifdef __cplusplus
}
#endif

#define BRANCH_CANARY 0xfffffffe
#define ADDRESS_CANARY 0xffffffff
#define PATH_BYTES 64

typedef struct {
    uint32_t owner, length, is_secret;
} description;

static void receive(void *buffer, size_t length)
{
    if (fread(buffer, 1, length, stdin) != length) {
        exit(0);
    }
}

static uint64_t nanoseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The canaries leak their argument, which Valgrind must notice. */
static int call(uint32_t function, void *const *slot)
{
    static volatile unsigned char table[256];
    if (function == BRANCH_CANARY) {
        for (unsigned char i = *(unsigned char *)slot[0]; i != 0; i /= 2) {
            table[0] = 1;
        }
        return 0;
    }
    if (function == ADDRESS_CANARY) {
        table[*(unsigned char *)slot[0]] = 1;
        return 0;
    }
    return opgen_call(function, slot);
}

static void serve(uint32_t function, uint32_t repetitions, uint32_t calls, uint32_t count)
{
    description *about = (description *)calloc(count + 1, sizeof *about);
    unsigned char **buffer = (unsigned char **)calloc(count + 1, sizeof *buffer);
    void **slot = (void **)calloc(count + 1, sizeof *slot);
    unsigned char *statuses = (unsigned char *)malloc(calls);
    for (uint32_t i = 0; i < count; i++) {
        receive(&about[i], sizeof about[i]);
        if (about[i].owner == i) {
            buffer[i] = (unsigned char *)malloc(about[i].length);
            receive(buffer[i], about[i].length);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (about[i].is_secret) {
            (void)VALGRIND_MAKE_MEM_UNDEFINED(buffer[about[i].owner], about[i].length);
        }
    }

    const uint64_t errors = VALGRIND_COUNT_ERRORS, start = nanoseconds();
    for (uint32_t k = 0; k < calls; k++) {
        for (uint32_t i = 0; i < count; i++) {
            slot[i] = buffer[about[i].owner] + about[i].length / calls * k;
        }
        int status = 0;
        for (uint32_t i = 0; i < repetitions; i++) {
            status = call(function, slot);
        }
        opgen_declassify(&status, sizeof status);
        statuses[k] = status < 0 || status > 255 ? 255 : (unsigned char)status;
    }
    const uint64_t reply[2] = {nanoseconds() - start, VALGRIND_COUNT_ERRORS - errors};

    fwrite(reply, 1, sizeof reply, stdout);
    fwrite(statuses, 1, calls, stdout);
    for (uint32_t i = 0; i < count; i++) {
        if (about[i].owner == i) {
            opgen_declassify(buffer[i], about[i].length);
            fwrite(buffer[i], 1, about[i].length, stdout);
            free(buffer[i]);
        }
    }
    fflush(stdout);
    free(statuses);
    free(slot);
    free(buffer);
    free(about);
}

int main(void)
{
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    char path[PATH_BYTES] = {0};
    strncpy(path, opgen_path, sizeof path - 1);
    fwrite(path, 1, sizeof path, stdout);
    fflush(stdout);
    for (;;) {
        uint32_t request[4];
        receive(request, sizeof request);
        serve(request[0], request[1], request[2], request[3]);
    }
}
