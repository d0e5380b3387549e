/*
 * main.c as its own tracer (see opgen/check/traces.py), on x86-64 under Linux. The CPU traps after
 * each instruction, and the handler notes the next one and the registers that form its address.
 */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100, REMEMBERED = 1 << 22 };

static struct {
    volatile uint32_t *flag;
    uint64_t landmark, instructions, branches, addresses, depth, last, place;
} now;

/* The digests at each instruction of the call before. */
static uint32_t before[REMEMBERED];

/* One to one in each argument, so that a single difference is never lost. */
static uint64_t mixed(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * 0x9e3779b97f4a7c15;
    return digest ^ digest >> 29;
}

/* Whether an opcode's ModRM byte may name memory that is read or written, so not LEA's or a NOP's. */
static int names_memory(int map, int op)
{
    if (map == 0) {
        return op < 0x40 ? (op & 4) == 0
                         : op == 0x63 || op == 0x69 || op == 0x6b || (op >> 4 == 8 && op != 0x8d) ||
                               (op & 0xf8) == 0xd8 || (op & 0xfc) == 0xd0 || (op & 0xfe) == 0xc0 ||
                               (op & 0xfe) == 0xc6 || (op & 0xf6) == 0xf6;
    }
    return map > 1 || !((op >= 0x04 && op <= 0x0b) || (op >= 0x19 && op <= 0x1f) || op >> 3 == 6 ||
                        op == 0x77 || op >> 4 == 8 || op == 0xa2 || (op & 0xf6) == 0xa0 || op >> 3 == 0x19);
}

static void note_address(const uint8_t *code, const greg_t *r)
{
    static const int place[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                  REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    int map = 0, rex = 0; /* its lowest two bits extend the base and the index */
    while (*code && memchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", *code, 11)) {
        code++;
    }
    if (*code >> 4 == 4) {
        rex = *code++;
    }
    if (*code == 0xc5) {
        map = 1, code += 2;
    } else if (*code == 0xc4 || *code == 0x62) {
        map = code[1] & 7, rex = (uint8_t)~code[1] >> 5, code += *code == 0x62 ? 4 : 3;
    } else if (*code == 0x0f) {
        map = code[1] == 0x38 ? 2 : code[1] == 0x3a ? 3 : 1, code += map > 1 ? 2 : 1;
    }
    const int op = code[0];
    uint64_t digest = mixed(now.addresses, r[REG_RSP]);
    if (map == 0 && op >= 0xa4 && op <= 0xaf && (op & 0xfe) != 0xa8) { /* strings */
        digest = mixed(digest, op < 0xa8 || (op & 0xfe) == 0xac ? r[REG_RSI] : 0);
        digest = mixed(digest, (op & 0xfe) == 0xac ? 0 : r[REG_RDI]);
    } else if (names_memory(map, op) && code[1] < 0xc0) {
        const int has_index = (code[1] & 7) == 4, base = code[1 + has_index] & 7;
        const int index = has_index ? (code[2] >> 3 & 7) | (rex & 2) << 2 : 4;
        const int is_gather = map == 2 && ((op & 0xfc) == 0x90 || (op & 0xfc) == 0xa0);
        uint64_t address = base == 5 && code[1] < 0x40 ? 0 : r[place[base | (rex & 1) << 3]];
        if (index != 4 && !is_gather) {
            address += (uint64_t)r[place[index]] << (code[2] >> 6);
        }
        digest = mixed(digest, address);
    }
    now.addresses = digest;
}

static void trapped(int signal, siginfo_t *about, void *context)
{
    greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (*now.flag) {
        const uint64_t depth = (uint64_t)now.flag - r[REG_RSP];
        now.depth = (int64_t)depth > (int64_t)now.depth ? depth : now.depth;
        now.branches = mixed(now.branches, r[REG_RIP]);
        note_address((const uint8_t *)r[REG_RIP], r);
        if (now.instructions < REMEMBERED) {
            const uint32_t both = (uint32_t)(now.branches + now.addresses);
            if (!now.place && before[now.instructions] != both) {
                now.place = now.last;
            }
            before[now.instructions] = both;
        }
        now.instructions++;
        now.last = r[REG_RIP];
    } else if (now.instructions) {
        r[REG_EFL] &= ~TRAP_FLAG;
        fprintf(stderr, "opgen trace %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 "\n",
                now.instructions, now.branches, now.addresses, now.depth,
                now.place ? (int64_t)(now.place - now.landmark) : 0);
    }
}

static __attribute__((noinline)) void start_stepping(int file, const void *flag, size_t landmark)
{
    static struct sigaction action;
    action.sa_sigaction = trapped;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &action, NULL);
    memset(&now, 0, sizeof now);
    now.flag = (volatile uint32_t *)flag;
    now.landmark = landmark;
    *now.flag = 0;
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq" : : "i"(TRAP_FLAG) : "memory", "cc");
}

#define write start_stepping
#define OPGEN_TRACED
#include "main.c"
