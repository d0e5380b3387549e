#include "contestant.h"
#include "subject.h"

static uint8_t scalar[subject_SCALAR_BYTES];
static uint8_t product[subject_POINT_BYTES];

void prepare(const uint8_t *first, const uint8_t *second)
{
    memcpy(scalar, first, sizeof scalar);
}

void run(size_t count)
{
    while (count--) {
        (void)subject_mul_base_bytes(product, scalar);
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
