/* What Python calls. native.py mirrors these structures. */
#ifndef WALK_H
#define WALK_H

#include <stdatomic.h>

#include "code.h"
#include "rounds.h"

/* What a circuit is judged by. The first five and TIME are the axes of the front. */
enum { M, S, C, D, A, AXES, K = AXES, UNLISTED, BITS, BY_VALUE, TIME, MEASURES };
enum { MAX_SAMPLES = 8, MAX_FINDS = 12 };

/* A stretch of annealing, which starts from the best circuit so far. Prices are whole numbers. */
typedef struct {
    int32_t moves;
    int32_t constant_moves; /* how many of them follow each move that rebuilds */
    int32_t thoroughness;   /* the percentage of moves that are thorough */
    int32_t coldest, hottest;
    int32_t restart_margin; /* return to the best circuit when this far above it */
    int32_t price[MEASURES];
} Stage;

/* Called for each circuit on the front, with the seeds of the moves that lead to it. */
typedef void Report(const int32_t *measures, const uint32_t *code, int words, const uint32_t *path,
                    int steps);

typedef struct {
    /* The walk goes on in all samples in step, and takes only moves that work in each. */
    int32_t sample_count;
    const Sample *samples[MAX_SAMPLES];
    const uint32_t *starts[MAX_SAMPLES];
    int32_t stage_count;
    const Stage *stages;
    uint32_t techniques;
    uint64_t seed;
    const atomic_int *stop;
    Report *report;
    Machine machine;
} Chain;

/* Returns the number of moves made, or -1 if the start does not fit. */
int walk_anneal(const Chain *chain);
/* Repeats a path in another sample, and shares sums if asked. Returns the words of `code`, or 0 if
 * a move failed. */
int walk_replay(const Sample *sample, const uint32_t *start, uint32_t techniques,
                const uint32_t *path, int steps, int share, uint32_t code[MAX_CODE]);

#endif
