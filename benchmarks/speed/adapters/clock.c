/* Core cycles without hardware counters: a time over that of a chain of multiplications. */
#include <stddef.h>
#include <stdint.h>
#include <time.h>

enum { LINKS = 4000, CYCLES_PER_LINK = 3 };

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static double cycle(void)
{
    const double start = now();
    uint64_t x = 3;
#pragma GCC unroll 8
    for (int i = 0; i < LINKS; i++) {
        __asm__ volatile("" : "+r"(x));
        x *= x;
    }
    return (now() - start) / (LINKS * CYCLES_PER_LINK);
}

__attribute__((visibility("default"))) double cycles(void (*run)(size_t), size_t count)
{
    const double before = cycle(), start = now();
    run(count);
    const double time = now() - start, after = cycle();
    /* An interruption only ever lengthens a chain. */
    return time / (before < after ? before : after);
}
