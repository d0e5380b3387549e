/* The moves of the walk.
 *
 * A move is a function of a circuit and a seed, and no choice in it looks at the size of a residue.
 * So the same seeds, replayed on another curve, give the same circuit with that curve's constants.
 */
#ifndef MOVE_H
#define MOVE_H

#include "gap.h"

/* In the order of `Technique` in options.py. */
enum {
    SQUARES = 1 << 0,
    TWO_PRODUCTS = 1 << 1,
    SPECULATION = 1 << 2,
    SUMS = 1 << 3,
    FROBENIUS = 1 << 4,
    RESCALING = 1 << 5,
    CONSTANTS = 1 << 6,
};

typedef struct {
    Draft draft;
    Gap gap;
    Random random;
    uint32_t techniques;
    bool is_thorough; /* look for terms of mixed weight too, which is slower */
} MoveContext;

/* Removes gates or rescales a point, then repairs the damage. False if nothing came of it. */
bool move_rebuild(MoveContext *context, const Sample *sample, Circuit *out, const Circuit *old);
/* Moves a constant factor from one place to another. */
bool move_constant(MoveContext *context, const Sample *sample, Circuit *out, const Circuit *old);
/* Adds up to `allowance` gates to the draft, until it meets every output. */
bool repair(MoveContext *context, int allowance);

#endif
