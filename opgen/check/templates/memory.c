/* What a compiler may call in any program, for one that comes with no C library. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Volatile, lest a loop become a call of its own function. */
typedef volatile unsigned char byte;
typedef volatile uint32_t __attribute__((may_alias)) word;

#define KEPT __attribute__((used, weak))

static void *copy(void *to, const void *from, size_t length)
{
    size_t i = 0;
    for (; ((uintptr_t)to | (uintptr_t)from) % 4 == 0 && i + 4 <= length; i += 4) {
        *(word *)((char *)to + i) = *(const word *)((const char *)from + i);
    }
    for (; i < length; i++) {
        ((byte *)to)[i] = ((const byte *)from)[i];
    }
    return to;
}

static void *move(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const size_t at = (uintptr_t)to < (uintptr_t)from ? i : length - 1 - i;
        ((byte *)to)[at] = ((const byte *)from)[at];
    }
    return to;
}

static void *fill(void *to, int value, size_t length)
{
    size_t i = 0;
    for (; (uintptr_t)to % 4 == 0 && value == 0 && i + 4 <= length; i += 4) {
        *(word *)((char *)to + i) = 0;
    }
    for (; i < length; i++) {
        ((byte *)to)[i] = (unsigned char)value;
    }
    return to;
}

KEPT void *memcpy(void *to, const void *from, size_t length) { return copy(to, from, length); }
KEPT void *memmove(void *to, const void *from, size_t length) { return move(to, from, length); }
KEPT void *memset(void *to, int value, size_t length) { return fill(to, value, length); }

/* These cannot call those above, for a compiler would call these in their place. */
#if defined(__ARM_EABI__)
#define FOR_ALIGNMENT(n)                                                                           \
    KEPT void __aeabi_memcpy##n(void *to, const void *from, size_t l) { copy(to, from, l); }       \
    KEPT void __aeabi_memmove##n(void *to, const void *from, size_t l) { move(to, from, l); }      \
    KEPT void __aeabi_memset##n(void *to, size_t l, int value) { fill(to, value, l); }             \
    KEPT void __aeabi_memclr##n(void *to, size_t l) { fill(to, 0, l); }
FOR_ALIGNMENT()
FOR_ALIGNMENT(4)
FOR_ALIGNMENT(8)
#endif

#ifdef __cplusplus
}
#endif
