/* The additions of a circuit: its forms, with their common parts computed once. */
#ifndef SUMS_H
#define SUMS_H

#include "circuit.h"

/* A column below MAX_VALUES is a value; column MAX_VALUES + i is sum i. */
enum { MAX_FORMS = MAX_VALUES * MAX_OPERANDS + MAX_OUTPUTS, MAX_SUMS = 2 * MAX_FORMS };

typedef struct {
    int count;
    uint64_t filter;             /* the columns modulo 64 */
    uint16_t column[MAX_VALUES]; /* in increasing order */
    element coefficient[MAX_VALUES];
} Sum;

/* First the gates' operands in order, then the outputs, then the shared parts. */
typedef struct {
    int count;
    int forms; /* how many of them are not shared parts */
    int one; /* the column of the constant 1, or -1 */
    Sum sum[MAX_SUMS];
} Sums;

typedef struct {
    int additions, small_multiples, constants;
    int unlisted; /* constants that are not in the table of constants */
    int bits;     /* the bits in the small multiples */
    int by_value; /* the price of the small multiples and constants, if that goes by their values */
} Linear;

void sums_collect(const Sample *sample, const Circuit *circuit, Sums *sums);
void sums_share(const Field *f, Sums *sums);
Linear sums_count(const Sample *sample, const Sums *sums);
/* Names the product by a constant that is no small multiple, if this term opens one; else 0. */
uint64_t sums_constant_product(const Field *f, const Sums *sums, const Sum *sum, int place);

#endif
