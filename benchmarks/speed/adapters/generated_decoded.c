#include "contestant.h"
#include "subject.h"

static uint8_t scalar[subject_SCALAR_BYTES], product[subject_POINT_BYTES];
static subject_affine point;

void prepare(const uint8_t *first, const uint8_t *second)
{
    memcpy(scalar, first, sizeof scalar);
    (void)subject_decode(&point, second);
}

void run(size_t count)
{
    while (count--) {
        subject_affine multiple;
        subject_mul(&multiple, scalar, &point);
        subject_encode(product, &multiple);
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
