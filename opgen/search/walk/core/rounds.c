#include "rounds.h"

enum { MAX_TASKS = 64 };

/* The products, each after those that it needs. A set of them is a word. */
typedef struct {
    const Machine *machine;
    const Field *field;
    const Sums *sums;
    int count;
    int32_t excess; /* the price of the products that found no room here */
    int32_t price[MAX_TASKS];
    uint64_t needs[MAX_TASKS], name[MAX_TASKS];
    uint64_t of_value[MAX_VALUES]; /* the last products before each value */
} Tasks;

/* What waits for the result. Only a product by a constant has a name, and may recur. */
static uint64_t add_task(Tasks *tasks, int32_t price, uint64_t needs, uint64_t name) {
    for (int i = 0; i < tasks->count && name; i++)
        if (tasks->name[i] == name) return bit(i);
    if (tasks->count == MAX_TASKS) tasks->excess += price;
    if (tasks->count == MAX_TASKS || !price) return needs;
    tasks->price[tasks->count] = price;
    tasks->needs[tasks->count] = needs;
    tasks->name[tasks->count] = name;
    return bit(tasks->count++);
}

static uint64_t of_sum(Tasks *tasks, const Sum *sum) {
    const Field *f = tasks->field;
    uint64_t of_term[MAX_VALUES], all = 0;
    for (int i = 0; i < sum->count; i++) {
        int column = sum->column[i];
        of_term[i] = column < MAX_VALUES ? tasks->of_value[column]
                                         : of_sum(tasks, &tasks->sums->sum[column - MAX_VALUES]);
    }
    for (int i = 0; i < sum->count; i++) {
        uint64_t name = sums_constant_product(f, tasks->sums, sum, i), needs = 0;
        for (int j = i; j < sum->count && name; j++)
            if (magnitude(f, sum->coefficient[j]) == magnitude(f, sum->coefficient[i]))
                needs |= of_term[j];
        all |= name ? add_task(tasks, tasks->machine->price[BY_CONSTANT], needs, name) : of_term[i];
    }
    return all;
}

/* The most urgent of these tasks, and of those the first. */
static int most_urgent(uint64_t among, const int32_t *urgency) {
    int best = first_of(among);
    FOR_EACH(i, among)
        if (urgency[i] > urgency[best]) best = (int)i;
    return best;
}

/* The most urgent product leads each round. Unless it `mixes`, no dearer one joins it. */
static int32_t list_schedule(const Tasks *tasks, const int32_t *urgency, bool mixes) {
    int32_t finished[MAX_TASKS], issue = 0, latency = 0;
    uint64_t waiting = tasks->count ? UINT64_MAX >> (MAX_TASKS - tasks->count) : 0;
    while (waiting) {
        uint64_t ready = 0, alike = 0, cheaper = 0, round = 0;
        FOR_EACH(i, waiting)
            if (!(tasks->needs[i] & waiting)) ready |= bit((int)i);
        int32_t leader = tasks->price[most_urgent(ready, urgency)], start = 0, price = 0;
        FOR_EACH(i, ready) {
            if (mixes || tasks->price[i] == leader) alike |= bit((int)i);
            else if (tasks->price[i] < leader) cheaper |= bit((int)i);
        }
        for (int lane = 0; lane < tasks->machine->lanes && (alike | cheaper); lane++) {
            int next = most_urgent(alike ? alike : cheaper, urgency);
            round |= bit(next), alike &= ~round, cheaper &= ~round;
            if (tasks->price[next] > price) price = tasks->price[next];
            FOR_EACH(i, tasks->needs[next])
                if (finished[i] > start) start = finished[i];
        }
        FOR_EACH(i, round) finished[i] = start + price;
        if (start + price > latency) latency = start + price;
        issue += price;
        waiting &= ~round;
    }
    return (issue + latency) / 2;
}

int32_t rounds_time(const Machine *machine, const Field *f, const Circuit *circuit,
                    const Sums *sums) {
    if (machine->lanes <= 1) return 0;
    Tasks tasks = {.machine = machine, .field = f, .sums = sums};
    const Sum *sum = sums->sum;
    for (int i = 0; i < circuit->size; i++) {
        const Gate *gate = &circuit->gate[i];
        uint64_t needs = 0;
        for (int j = 0; j < gate->arity; j++) needs |= of_sum(&tasks, sum++);
        int32_t price = gate->kind == GIVEN ? 0 : machine->price[gate->kind];
        tasks.of_value[i] = add_task(&tasks, price, needs, 0);
    }
    while (sum < sums->sum + sums->forms) of_sum(&tasks, sum++);
    int32_t urgency[MAX_TASKS] = {0};
    for (int i = tasks.count - 1; i >= 0; i--) {
        urgency[i] += tasks.price[i];
        FOR_EACH(j, tasks.needs[i])
            if (urgency[i] > urgency[j]) urgency[j] = urgency[i];
    }
    int32_t apart = list_schedule(&tasks, urgency, false);
    int32_t mixed = list_schedule(&tasks, urgency, true);
    return (apart < mixed ? apart : mixed) + tasks.excess;
}
