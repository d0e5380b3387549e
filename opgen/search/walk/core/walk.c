/* Simulated annealing, in whole numbers so that every machine takes the same path. */
#include "walk.h"

#include <stdlib.h>
#include <string.h>

#include "move.h"

enum { MOVES_PER_TEMPERATURE = 200 };

/* The accepted moves form a tree, whose root is the start. */
typedef struct {
    int parent;
    uint32_t seed;
} Step;

typedef struct {
    Circuit *circuit; /* one for each sample */
    int32_t measure[MEASURES];
    int64_t score;
    int step;
} State;

typedef struct {
    int32_t measure[MEASURES];
    int64_t score;
    int step, words;
    uint32_t code[MAX_CODE];
} Find;

typedef struct {
    const Chain *chain;
    const Stage *stage;
    Random random;
    State current, trial, best;
    Step *steps;
    int step_count, moves;
    Find *front[MAX_FINDS], finds[MAX_FINDS]; /* the first `find_count` of `front` are in use */
    int find_count;
    MoveContext context;
    Sums sums;
} Walk;

/* The low bits of a seed say what kind of move it is. */
enum { MOVES_CONSTANT = 1, IS_THOROUGH = 2 };

static bool move(MoveContext *context, const Sample *sample, uint32_t seed, Circuit *out,
                 const Circuit *old) {
    context->random.state = mix(seed);
    context->is_thorough = seed & IS_THOROUGH;
    return (seed & MOVES_CONSTANT ? move_constant : move_rebuild)(context, sample, out, old);
}

/* Measures and scores the gates alone, which bounds the score from below. */
static void score_gates(const Walk *walk, const Stage *stage, State *state) {
    memset(state->measure, 0, sizeof state->measure);
    state->score = 0;
    for (int i = 0; i < state->circuit->size; i++) {
        const Gate *gate = &state->circuit->gate[i];
        if (gate->kind != GIVEN) state->measure[gate->kind]++;
        state->score += gate->kind == GIVEN ? walk->chain->samples[0]->given_prices[gate->given]
                                            : stage->price[gate->kind];
    }
}

static void score_sums(Walk *walk, const Stage *stage, State *state) {
    sums_collect(walk->chain->samples[0], state->circuit, &walk->sums);
    sums_share(walk->chain->samples[0]->field, &walk->sums);
    Linear linear = sums_count(walk->chain->samples[0], &walk->sums);
    state->measure[D] = linear.constants;
    state->measure[A] = linear.additions;
    state->measure[K] = linear.small_multiples;
    state->measure[UNLISTED] = linear.unlisted;
    state->measure[BITS] = linear.bits;
    state->measure[BY_VALUE] = linear.by_value;
    state->measure[TIME] = rounds_time(&walk->chain->machine, walk->chain->samples[0]->field,
                                       state->circuit, &walk->sums);
    for (int i = D; i < MEASURES; i++) state->score += (int64_t)stage->price[i] * state->measure[i];
}

static bool dominates(const int32_t *a, const int32_t *b) {
    if (a[TIME] > b[TIME]) return false;
    bool same = a[TIME] == b[TIME] && a[M] == b[M] && a[S] == b[S] && a[C] == b[C] && a[D] == b[D];
    if (same && a[A] + a[K] == b[A] + b[K])
        return a[UNLISTED] != b[UNLISTED] ? a[UNLISTED] < b[UNLISTED] : a[BITS] <= b[BITS];
    return a[M] <= b[M] && a[M] + a[S] <= b[M] + b[S] && a[C] <= b[C] && a[D] <= b[D] &&
           a[A] + a[K] <= b[A] + b[K];
}

static void drop_find(Walk *walk, int index) {
    Find *dropped = walk->front[index];
    walk->front[index] = walk->front[--walk->find_count];
    walk->front[walk->find_count] = dropped;
}

/* Offers the state that was scored last to the front. When that is full, the dearest find goes,
 * by the prices of the last stage. */
static void offer(Walk *walk, const State *state) {
    const int32_t *price = walk->chain->stages[walk->chain->stage_count - 1].price;
    int64_t score = state->score;
    for (int i = 0; i < MEASURES; i++)
        score += (int64_t)(price[i] - walk->stage->price[i]) * state->measure[i];
    for (int i = 0; i < walk->find_count; i++)
        if (dominates(walk->front[i]->measure, state->measure) && walk->front[i]->score <= score)
            return;
    for (int i = walk->find_count - 1; i >= 0; i--)
        if (dominates(state->measure, walk->front[i]->measure) && score <= walk->front[i]->score)
            drop_find(walk, i);
    if (walk->find_count == MAX_FINDS) {
        int dearest = 0;
        for (int i = 1; i < MAX_FINDS; i++)
            if (walk->front[i]->score > walk->front[dearest]->score) dearest = i;
        if (walk->front[dearest]->score <= score) return;
        drop_find(walk, dearest);
    }
    Find *find = walk->front[walk->find_count++];
    memcpy(find->measure, state->measure, sizeof find->measure);
    find->score = score;
    find->step = state->step;
    find->words = code_write(walk->chain->samples[0], state->circuit, &walk->sums, find->code);
}

static void copy_state(const Chain *chain, State *out, const State *state) {
    Circuit *circuits = out->circuit;
    *out = *state;
    out->circuit = circuits;
    for (int i = 0; i < chain->sample_count; i++)
        circuit_copy(chain->samples[i], &circuits[i], &state->circuit[i]);
}

/* Nearly -temperature * ln(u) for a uniform u: the rise that the Metropolis rule lets pass. */
static int64_t tolerated_rise(Random *random, int64_t temperature) {
    uint64_t u = random_word(random) | 1;
    int exponent = last_of(u);
    int64_t log2_in_256ths = 256 * exponent + (int64_t)((u << 8 >> exponent) & 255);
    return temperature * (256 * 32 - log2_in_256ths) / 369;
}

static bool other_samples_follow(Walk *walk, uint32_t seed) {
    const Sample *const *samples = walk->chain->samples;
    Circuit *trial = walk->trial.circuit;
    for (int i = 1; i < walk->chain->sample_count; i++) {
        if (!move(&walk->context, samples[i], seed, &trial[i], &walk->current.circuit[i]))
            return false;
        if (circuit_shape(samples[i], &trial[i]) != circuit_shape(samples[0], trial)) return false;
    }
    return true;
}

static void attempt(Walk *walk, bool constant, int64_t temperature) {
    uint32_t seed = random_word(&walk->random) << 2 | (constant ? MOVES_CONSTANT : 0);
    if (chance(&walk->random, walk->stage->thoroughness)) seed |= IS_THOROUGH;
    int64_t limit = walk->current.score + tolerated_rise(&walk->random, temperature);
    State trial = walk->trial;
    if (!move(&walk->context, walk->chain->samples[0], seed, trial.circuit, walk->current.circuit))
        return;
    score_gates(walk, walk->stage, &trial);
    if (trial.score > limit) return;
    score_sums(walk, walk->stage, &trial);
    if (trial.score > limit || !other_samples_follow(walk, seed)) return;
    trial.step = walk->step_count++;
    walk->steps[trial.step] = (Step){walk->current.step, seed};
    walk->trial = walk->current;
    walk->current = trial;
    offer(walk, &trial);
    if (trial.score < walk->best.score) copy_state(walk->chain, &walk->best, &trial);
    if (trial.score > walk->best.score + walk->stage->restart_margin)
        copy_state(walk->chain, &walk->current, &walk->best);
}

static void run_stage(Walk *walk, const Stage *stage) {
    walk->stage = stage;
    score_gates(walk, stage, &walk->best);
    score_sums(walk, stage, &walk->best);
    offer(walk, &walk->best);
    copy_state(walk->chain, &walk->current, &walk->best);
    int constant_moves = walk->chain->techniques & CONSTANTS ? stage->constant_moves : 0;
    int64_t temperature = 0;
    for (int i = 0; i < stage->moves && !atomic_load(walk->chain->stop); i++, walk->moves++) {
        if (i % MOVES_PER_TEMPERATURE == 0)
            temperature =
                stage->coldest + below(&walk->random, stage->hottest - stage->coldest + 1);
        for (int j = 0; j <= constant_moves; j++) attempt(walk, j > 0, temperature);
    }
}

static void report_front(const Walk *walk, uint32_t *path) {
    for (int i = 0; i < walk->find_count; i++) {
        const Find *find = walk->front[i];
        int first = walk->step_count;
        for (int step = find->step; step >= 0; step = walk->steps[step].parent)
            path[--first] = walk->steps[step].seed;
        walk->chain->report(find->measure, find->code, find->words, path + first,
                            walk->step_count - first);
    }
}

static int anneal(Walk *walk, const Chain *chain, Circuit *circuits, Step *steps, uint32_t *path) {
    walk->chain = chain;
    walk->random.state = chain->seed;
    walk->context.techniques = chain->techniques;
    walk->steps = steps;
    walk->best = (State){.circuit = circuits, .step = -1};
    walk->current.circuit = circuits + chain->sample_count;
    walk->trial.circuit = circuits + 2 * chain->sample_count;
    for (int i = 0; i < MAX_FINDS; i++) walk->front[i] = &walk->finds[i];
    for (int i = 0; i < chain->sample_count; i++)
        if (!code_read(&walk->context.draft, chain->samples[i], chain->starts[i], &circuits[i]))
            return -1;
    for (int i = 0; i < chain->stage_count; i++) run_stage(walk, &chain->stages[i]);
    report_front(walk, path);
    return walk->moves;
}

int walk_anneal(const Chain *chain) {
    size_t most_steps = 1;
    for (int i = 0; i < chain->stage_count; i++)
        most_steps +=
            (size_t)chain->stages[i].moves * (size_t)(1 + chain->stages[i].constant_moves);
    Walk *walk = calloc(1, sizeof *walk);
    Circuit *circuits = calloc(3 * (size_t)chain->sample_count, sizeof *circuits);
    Step *steps = calloc(most_steps, sizeof *steps);
    uint32_t *path = calloc(most_steps, sizeof *path);
    int moves = walk && circuits && steps && path ? anneal(walk, chain, circuits, steps, path) : -1;
    free(path);
    free(steps);
    free(circuits);
    free(walk);
    return moves;
}

int walk_replay(const Sample *sample, const uint32_t *start, uint32_t techniques,
                const uint32_t *path, int steps, int share, uint32_t code[MAX_CODE]) {
    struct {
        MoveContext context;
        Sums sums;
        Circuit circuit[2];
    } *space = calloc(1, sizeof *space);
    if (!space) return 0;
    space->context.techniques = techniques;
    bool follows = code_read(&space->context.draft, sample, start, &space->circuit[0]);
    for (int i = 0; i < steps && follows; i++)
        follows =
            move(&space->context, sample, path[i], &space->circuit[~i & 1], &space->circuit[i & 1]);
    int words = 0;
    if (follows) {
        sums_collect(sample, &space->circuit[steps & 1], &space->sums);
        if (share) sums_share(sample->field, &space->sums);
        words = code_write(sample, &space->circuit[steps & 1], &space->sums, code);
    }
    free(space);
    return words;
}
