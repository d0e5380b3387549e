#include "contestant.h"
#include "subject.h"

enum { ITEMS = 8 };

static uint8_t scalars[ITEMS * subject_SCALAR_BYTES], points[ITEMS * subject_POINT_BYTES];
static uint8_t products[ITEMS * subject_POINT_BYTES];

void prepare(const uint8_t *first, const uint8_t *second)
{
    for (size_t i = 0; i < ITEMS; i++) {
        memcpy(scalars + i * subject_SCALAR_BYTES, first, subject_SCALAR_BYTES);
        memcpy(points + i * subject_POINT_BYTES, second, subject_POINT_BYTES);
    }
}

void run(size_t count)
{
    while (count--) {
        (void)subject_mul_bytes_batch(products, scalars, points, ITEMS);
    }
}

void result(uint8_t *out)
{
    memcpy(out, products + (ITEMS - 1) * subject_POINT_BYTES, subject_POINT_BYTES);
}
