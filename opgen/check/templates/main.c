/*
 * Calls the functions of one generated output for opgen/check/driver.py.
 *
 * It first writes the name of the path that was compiled. A request is four words (function,
 * repetitions, calls, slots), then for each slot three more (the slot whose buffer it uses, the
 * length of one call's share, whether it is secret) and, if the buffer is its own, its bytes.
 * The reply is the nanoseconds taken and Valgrind's new errors, then a byte
 * for each call's status, then each buffer.
 */

#include "system.h"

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

#ifdef OPGEN_TRACED
/* Traces hold addresses, so requests of one shape get the same ones. */
static union {
    unsigned char bytes[1 << 26];
    uint64_t alignment;
} arena __attribute__((aligned(64)));
static size_t used;

static void *allocate(size_t length)
{
    const size_t start = used;
    used += (length + 63) & ~(size_t)63;
    if (used > sizeof arena) {
        opgen_exit(2);
    }
    return arena.bytes + start;
}

#define release(memory) (used = 0)
#else
#define allocate(length) malloc((length) + !(length))
#define release free
#endif

/* The canaries leak their argument, which Valgrind and the traces must show. */
static int branch_canary(uint32_t function, void *const *slot)
{
    static volatile unsigned char seen;
    for (unsigned char i = *(unsigned char *)slot[0]; i != 0; i /= 2) {
        seen = 1;
    }
    return 0;
}

static int address_canary(uint32_t function, void *const *slot)
{
    static volatile unsigned char table[256];
    table[*(unsigned char *)slot[0]] = 1;
    return 0;
}

typedef int callee(uint32_t function, void *const *slot);

#ifdef OPGEN_TRACED
/* See opgen/check/traces.py. The stack is measured from the flag, so little else is in this frame. */
__attribute__((noinline)) static int run(callee *code, uint32_t function, void *const *slot)
{
    volatile uint32_t flag;
    opgen_write(-2, (const void *)&flag, (size_t)opgen_path);
    flag = 1;
    const int status = code(function, slot);
    flag = 0;
    return status;
}
#else
#define run(code, function, slot) code(function, slot)
#endif

static int call(uint32_t function, void *const *slot)
{
    callee *volatile code = function == BRANCH_CANARY    ? branch_canary
                            : function == ADDRESS_CANARY ? address_canary
                                                         : opgen_call;
    return run(code, function, slot);
}

static void serve(uint32_t function, uint32_t repetitions, uint32_t calls, uint32_t count)
{
    description *about = (description *)allocate(count * sizeof *about);
    unsigned char **buffer = (unsigned char **)allocate(count * sizeof *buffer);
    void **slot = (void **)allocate(count * sizeof *slot);
    unsigned char *statuses = (unsigned char *)allocate(calls);
    for (uint32_t i = 0; i < count; i++) {
        opgen_receive(&about[i], sizeof about[i]);
        if (about[i].owner == i) {
            buffer[i] = (unsigned char *)allocate(about[i].length * calls);
            opgen_receive(buffer[i], about[i].length * calls);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (about[i].is_secret) {
            (void)VALGRIND_MAKE_MEM_UNDEFINED(buffer[about[i].owner], about[i].length * calls);
        }
    }

    const uint64_t errors = VALGRIND_COUNT_ERRORS, start = opgen_nanoseconds();
    for (uint32_t k = 0; k < calls; k++) {
        for (uint32_t i = 0; i < count; i++) {
            slot[i] = buffer[about[i].owner] + about[i].length * k;
        }
        int status = 0;
        for (uint32_t i = 0; i < repetitions; i++) {
            status = call(function, slot);
        }
        opgen_declassify(&status, sizeof status);
        statuses[k] = status < 0 || status > 255 ? 255 : (unsigned char)status;
    }
    const uint64_t reply[2] = {opgen_nanoseconds() - start, VALGRIND_COUNT_ERRORS - errors};

    opgen_send(reply, sizeof reply);
    opgen_send(statuses, calls);
    for (uint32_t i = 0; i < count; i++) {
        if (about[i].owner == i) {
            opgen_declassify(buffer[i], about[i].length * calls);
            opgen_send(buffer[i], about[i].length * calls);
            release(buffer[i]);
        }
    }
    opgen_flush();
    release(statuses);
    release(slot);
    release(buffer);
    release(about);
}

int main(void)
{
    static char path[PATH_BYTES];
    for (int i = 0; opgen_path[i] && i < PATH_BYTES - 1; i++) {
        path[i] = opgen_path[i];
    }
    opgen_open();
    opgen_send(path, sizeof path);
    opgen_flush();
    for (;;) {
        uint32_t request[4];
        opgen_receive(request, sizeof request);
        serve(request[0], request[1], request[2], request[3]);
    }
}
