/*
 * A tracer, as opgen/check/traces.py describes them, in the form of a plugin for QEMU. It is built
 * for the computer that runs QEMU. Distributions do not ship QEMU's header, so it declares what it uses.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { NO_REGISTERS = 0, LOADS_AND_STORES = 3, STACK = 1 << 23, REMEMBERED = 1 << 24 };

typedef void on_system_call(uint64_t, unsigned, int64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                            uint64_t, uint64_t, uint64_t, uint64_t);
typedef void on_access(unsigned, uint32_t, uint64_t, void *);

void qemu_plugin_register_vcpu_syscall_cb(uint64_t, on_system_call *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_mem_cb(void *, on_access *, int, int, void *);
size_t qemu_plugin_tb_n_insns(const void *);
uint64_t qemu_plugin_tb_vaddr(const void *);
void *qemu_plugin_tb_get_insn(const void *, size_t);

int qemu_plugin_version = INTERFACE;

/* Instructions that run one after another. */
typedef struct {
    uint64_t address, length;
} block;

static struct {
    uint64_t flag, landmark;
    int is_running;
    uint64_t instructions, branches, addresses, depth, blocks, last_block, place;
} now;

/* The digests at the start of each block of the call before. */
static uint32_t before[REMEMBERED];

/* One to one in each argument, so that a single difference is never lost. */
static uint64_t mixed(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * 0x9e3779b97f4a7c15;
    return digest ^ digest >> 29;
}

static void called_system(uint64_t id, unsigned cpu, int64_t number, uint64_t file, uint64_t flag,
                          uint64_t landmark, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h)
{
    if ((int32_t)file == -2) {
        /* A machine of 32 bits may have extended the signs. */
        const uint64_t kept = flag >> 32 == UINT32_MAX ? UINT32_MAX : UINT64_MAX;
        now = (__typeof__(now)){flag & kept, landmark & kept};
    }
}

static void entered(unsigned cpu, void *data)
{
    const block *b = data;
    if (!now.is_running) {
        return;
    }
    now.instructions += b->length;
    now.branches = mixed(now.branches, b->address);
    if (now.blocks < REMEMBERED) {
        const uint32_t both = (uint32_t)(now.branches + now.addresses);
        if (!now.place && before[now.blocks] != both) {
            now.place = now.last_block;
        }
        before[now.blocks++] = both;
    }
    now.last_block = b->address;
}

static void accessed(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
    if (address == now.flag) {
        if (now.is_running) {
            fprintf(stderr, "opgen trace %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 "\n",
                    now.instructions, now.branches, now.addresses, now.depth,
                    now.place ? (int64_t)(now.place - now.landmark) : 0);
            now.flag = 0;
        }
        now.is_running ^= 1;
    } else if (now.is_running) {
        const uint64_t depth = now.flag - address;
        now.addresses = mixed(now.addresses, address);
        now.depth = depth < STACK && depth > now.depth ? depth : now.depth;
    }
}

static void translated(uint64_t id, void *code)
{
    block *b = malloc(sizeof *b);
    *b = (block){qemu_plugin_tb_vaddr(code), qemu_plugin_tb_n_insns(code)};
    qemu_plugin_register_vcpu_tb_exec_cb(code, entered, NO_REGISTERS, b);
    for (size_t i = 0; i < b->length; i++) {
        void *instruction = qemu_plugin_tb_get_insn(code, i);
        qemu_plugin_register_vcpu_mem_cb(instruction, accessed, NO_REGISTERS, LOADS_AND_STORES, 0);
    }
}

int qemu_plugin_install(uint64_t id, const void *about, int count, char **arguments)
{
    qemu_plugin_register_vcpu_syscall_cb(id, called_system);
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    return 0;
}
