/* The time of a circuit on a machine with lanes, as opgen/ir/rounds.py has it for products alone. */
#ifndef ROUNDS_H
#define ROUNDS_H

#include "sums.h"

/* What takes a lane: each kind of gate before GIVEN, and a product by a constant. */
enum { BY_CONSTANT = GIVEN, TASK_KINDS };

typedef struct {
    int32_t lanes;             /* 1 if only the number of operations counts */
    int32_t price[TASK_KINDS]; /* 0 for a kind that takes no lane */
} Machine;

/* The mean of the issue time and the latency, in the unit of the machine's prices. */
int32_t rounds_time(const Machine *machine, const Field *f, const Circuit *circuit,
                    const Sums *sums);

#endif
