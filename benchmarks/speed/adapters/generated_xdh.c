#include "contestant.h"
#include "subject.h"

static uint8_t scalar[subject_FIELD_BYTES], point[subject_FIELD_BYTES];
static uint8_t product[subject_FIELD_BYTES];

void prepare(const uint8_t *first, const uint8_t *second)
{
    memcpy(scalar, first, sizeof scalar);
    memcpy(point, second, sizeof point);
}

void run(size_t count)
{
    while (count--) {
        (void)subject_xdh(product, scalar, point);
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
