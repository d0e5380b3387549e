/* Starts a program that was built for no system, and gives it Linux's read, write and exit. */

#include "system.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__arm__)
enum { EXIT = 1, READ = 3, WRITE = 4 };
#define ARGUMENT(n) "r" #n
#define NUMBER "r3"
/* r7 may be the frame pointer, which no operand can name. */
#define CALL "push {r7}\n mov r7, r3\n svc #0\n pop {r7}"
#elif defined(__aarch64__)
enum { EXIT = 93, READ = 63, WRITE = 64 };
#define ARGUMENT(n) "x" #n
#define NUMBER "x8"
#define CALL "svc #0"
#elif defined(__riscv)
enum { EXIT = 93, READ = 63, WRITE = 64 };
#define ARGUMENT(n) "a" #n
#define NUMBER "a7"
#define CALL "ecall"
#else
#error "with no operating system, opgen can run programs for ARM, AArch64 and RISC-V"
#endif

static long system_call(long which, long file, const void *buffer, size_t length)
{
    register long first __asm__(ARGUMENT(0)) = file;
    register const void *second __asm__(ARGUMENT(1)) = buffer;
    register size_t third __asm__(ARGUMENT(2)) = length;
    register long number __asm__(NUMBER) = which;
    __asm__ volatile(CALL : "+r"(first) : "r"(second), "r"(third), "r"(number) : "memory");
    return first;
}

void opgen_exit(int status)
{
    system_call(EXIT, status, 0, 0);
}

long opgen_write(int file, const void *buffer, size_t length)
{
    return system_call(WRITE, file, buffer, length);
}

static void transfer(long which, long file, const void *buffer, size_t length)
{
    for (size_t done = 0; done < length;) {
        const long count = system_call(which, file, (const char *)buffer + done, length - done);
        if (count <= 0) {
            opgen_exit(0);
        }
        done += (size_t)count;
    }
}

void opgen_receive(void *buffer, size_t length)
{
    transfer(READ, 0, buffer, length);
}

void opgen_send(const void *buffer, size_t length)
{
    transfer(WRITE, 1, buffer, length);
}

int opgen_main(void) __asm__("main");

__attribute__((used)) void _start(void)
{
#if defined(__riscv)
    /* The linker may reach variables through gp. */
    __asm__ volatile(".weak __global_pointer$\n .option push\n .option norelax\n"
                     "lui gp, %%hi(__global_pointer$)\n addi gp, gp, %%lo(__global_pointer$)\n"
                     ".option pop" : : : "memory");
#endif
    opgen_exit(opgen_main());
}

#ifdef __cplusplus
}
#endif
