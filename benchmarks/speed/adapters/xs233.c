/* One of c-xs233's multiplications, with a scalar of 232 bits and an encoded result. */
#include "contestant.h"

#include <xs233.h>

static uint8_t scalar[29], encoded[30], product[30];
static POINT point;

void prepare(const uint8_t *first, const uint8_t *second)
{
    memcpy(scalar, first, sizeof scalar);
    memcpy(encoded, second, sizeof encoded);
    DECODE(&point, encoded);
}

void run(size_t count)
{
    while (count-- && (!IS_CHECKED || DECODE(&point, encoded))) {
        POINT multiple;
#if IS_BASE
        MULTIPLY(&multiple, scalar, sizeof scalar);
#else
        MULTIPLY(&multiple, &point, scalar, sizeof scalar);
#endif
        ENCODE(product, &multiple);
    }
}

void result(uint8_t *out)
{
    memcpy(out, product, sizeof product);
}
