/*
 * Measures one function of a generated output for opgen/bench/meter.py.
 *
 * It reads four words (function, microseconds to spend, samples, slots), the length of each slot,
 * and each sample's slots. It prints the path that was compiled, the nanoseconds of a call and the
 * bytes of stack, and then the first slot of each sample in hexadecimal.
 */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAINTED = 1 << 21, PAINT = 0xa5, SHORTEST_BATCH = 10000, LONG_BATCH = 200000 };

extern const char opgen_path[];
int opgen_call(uint32_t function, void *const *slot);

static void *received(size_t length)
{
    void *buffer = malloc(length + 1);
    if (!buffer || fread(buffer, 1, length, stdin) != length) {
        exit(2);
    }
    return buffer;
}

/* Returns how much of the stack below the caller was written since the last call. */
__attribute__((noinline)) static size_t repaint(void)
{
    volatile unsigned char area[PAINTED];
    __asm__ volatile("" : : "r"(area) : "memory");
    size_t untouched = 0;
    while (untouched < PAINTED && area[untouched] == PAINT) {
        untouched++;
    }
    for (size_t i = untouched; i < PAINTED; i++) {
        area[i] = PAINT;
    }
    return PAINTED - untouched;
}

/* The processor's time is too coarse for a short batch, but spares a long one others' turns. */
static double batch(uint32_t function, void *const *slot, uint32_t calls)
{
    struct timespec start, end;
    const clock_t before = clock();
    timespec_get(&start, TIME_UTC);
    for (uint32_t i = 0; i < calls; i++) {
        opgen_call(function, slot);
    }
    timespec_get(&end, TIME_UTC);
    const double used = (double)(clock() - before) * 1e9 / CLOCKS_PER_SEC;
    const double passed =
        (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    return used > LONG_BATCH && used < passed ? used : passed;
}

/* The samples take turns, so that the branch predictor learns none of them. */
static double mean_least_time(
    uint32_t function, void **slots, uint32_t samples, uint32_t count, double budget)
{
    uint32_t calls = 1;
    for (int trial = 0; trial < 20; trial++) {
        calls <<= batch(function, slots, calls) < SHORTEST_BATCH / 2;
    }
    double *least = calloc(samples, sizeof *least), spent = 0, sum = 0;
    for (int pass = 0; pass < 3 || spent < budget; pass++) {
        for (uint32_t i = 0; i < samples; i++) {
            const double taken = batch(function, slots + i * count, calls);
            least[i] = pass == 0 || taken < least[i] ? taken : least[i];
            spent += taken + 1;
        }
    }
    for (uint32_t i = 0; i < samples; i++) {
        sum += least[i];
    }
    free(least);
    return sum / samples / calls;
}

int main(void)
{
    const uint32_t *head = received(4 * sizeof *head);
    const uint32_t function = head[0], microseconds = head[1], samples = head[2], count = head[3];
    const uint32_t *lengths = received(count * sizeof *lengths);
    void **slots = calloc(samples * count, sizeof *slots);
    for (uint32_t i = 0; i < samples * count; i++) {
        slots[i] = received(lengths[i % count]);
    }

    const double time =
        microseconds ? mean_least_time(function, slots, samples, count, 1e3 * microseconds) : 0;
    repaint();
    int failure = 0;
    for (uint32_t i = 0; i < samples; i++) {
        failure |= opgen_call(function, slots + i * count);
    }
    const size_t stack = repaint();

    printf("%s\n%f %zu", opgen_path, time, stack);
    for (uint32_t i = 0; i < samples; i++) {
        putchar('\n');
        for (uint32_t j = 0; j < lengths[0]; j++) {
            printf("%02x", ((const unsigned char *)slots[i * count])[j]);
        }
    }
    return failure;
}
