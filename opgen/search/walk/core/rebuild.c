/* The move that changes gates: choose the damage, then let `repair` mend it. */
#include "move.h"

static uint64_t consumers_of(const Circuit *circuit, uint64_t values) {
    uint64_t consumers = 0;
    for (int i = 0; i < circuit->size; i++)
        if (gate_reads(&circuit->gate[i]) & values) consumers |= bit(i);
    return consumers;
}

/* The values that share a sum with one of these. */
static uint64_t partners_of(const Sample *sample, const Circuit *circuit, uint64_t values) {
    uint64_t partners = 0;
    for (int i = 0; i < sample->outputs; i++)
        if (circuit->output[i].support & values) partners |= circuit->output[i].support;
    for (int i = 0; i < circuit->size; i++) {
        const Gate *gate = &circuit->gate[i];
        for (int j = 0; j < gate->arity; j++)
            if (gate->operand[j].support & values) partners |= gate->operand[j].support;
    }
    return partners & ~values;
}

static uint64_t choose_removal(const Sample *sample, const Circuit *circuit, Random *random) {
    uint64_t products = circuit_products(circuit);
    int first = any_of(random, products);
    uint64_t gate = bit(first), feeders = gate_reads(&circuit->gate[first]) & products;
    uint64_t consumers = consumers_of(circuit, gate) & products;
    uint64_t partners = partners_of(sample, circuit, gate) & products;
    int style = below(random, 100), few = 1 + below(random, 2);
    if (style < 23) return gate;
    if (style < 44) return gate | some_of(random, consumers, 3);
    if (style < 57) return gate | some_of(random, consumers, 1);
    if (style < 78) return gate | some_of(random, partners, few);
    if (style < 84) return gate | some_of(random, products, 1);
    if (style < 92) return gate | some_of(random, feeders, few);
    return gate | some_of(random, feeders | consumers | partners, few + 2);
}

/* A gate's operands and the values in them, and so on down. */
static void gather_operands(Draft *draft, int gate, int depth) {
    const Circuit *old = draft->old;
    for (int i = 0; i < old->gate[gate].arity; i++) {
        uint64_t support = old->gate[gate].operand[i].support;
        if (size_of(support) > 1) pool_add(&draft->local, &draft->old_operand[gate][i]);
        if (!depth && size_of(support) > 1) continue;
        FOR_EACH(value, support) {
            pool_add(&draft->local, &old->value[value]);
            if (depth) gather_operands(draft, (int)value, depth - 1);
        }
    }
}

/* What is left of each sum that read a removed gate. Such a part is often of one weight, as
 * (x + y)^2 - x^2 - y^2 is, when none of its terms are. */
static void gather_remainder(Draft *draft, const Form *form) {
    if (!(form->support & draft->removed) || size_of(form->support & ~draft->removed) < 2) return;
    if (draft->remainder_count == MAX_REMAINDERS) return;
    Form rest = *form;
    FOR_EACH(i, draft->removed) rest.coefficient[i] = 0;
    rest.support &= ~draft->removed;
    Fingerprint *remainder = &draft->remainder[draft->remainder_count++];
    form_evaluate(draft->sample->field, draft->old, &rest, remainder);
    pool_add(&draft->local, remainder);
}

static void gather_local(Draft *draft) {
    const Circuit *old = draft->old;
    draft->remainder_count = 0;
    FOR_EACH(i, draft->removed) gather_operands(draft, (int)i, 1);
    for (int i = 0; i < old->size; i++)
        for (int j = 0; j < old->gate[i].arity; j++)
            gather_remainder(draft, &old->gate[i].operand[j]);
    for (int i = 0; i < draft->sample->outputs; i++) gather_remainder(draft, &old->output[i]);
}

static const Fingerprint *pick_local(Draft *draft, Random *random) {
    if (chance(random, 25)) return &draft->old->value[below(random, draft->old->size)];
    return draft->local.item[below(random, draft->local.count)];
}

/* Multiplies the outputs of one point by L^weight, where L is 1/x, y/x or y. */
static bool rescale(Draft *draft, int point, Random *random) {
    const Sample *sample = draft->sample;
    const Field *f = sample->field;
    uint64_t last_gates = 0;
    for (int i = 0; i < sample->outputs; i++) {
        if (sample->points[i] != point || !sample->weights[i]) continue;
        draft->rescaled |= bit(i);
        last_gates |= draft->old->output[i].support;
    }
    FOR_EACH(i, last_gates) gather_operands(draft, (int)i, 1);
    if (!draft->local.count) return false;
    const Fingerprint *x = pick_local(draft, random), *y = pick_local(draft, random);
    int style = below(random, 10), lanes = draft->old->lanes;
    for (int lane = 0; lane < lanes; lane++) {
        element factor = style < 4 ? 1 : y->lane[lane];
        if (style < 9) factor = mul(f, factor, inverse(f, x->lane[lane]));
        if (!factor) return false;
        FOR_EACH(i, draft->rescaled) {
            element *output = &draft->output[i].lane[lane];
            *output = mul(f, *output, power(f, factor, (uint32_t)sample->weights[i]));
        }
    }
    return true;
}

bool move_rebuild(MoveContext *context, const Sample *sample, Circuit *out, const Circuit *old) {
    Draft *draft = &context->draft;
    Random *random = &context->random;
    if (!circuit_products(old)) return false;
    int output = below(random, sample->outputs);
    bool rescaling =
        context->techniques & RESCALING && sample->weights[output] && chance(random, 6);
    draft_revise(draft, sample, out, old, rescaling ? 0 : choose_removal(sample, old, random));
    gather_local(draft);
    if (rescaling && !rescale(draft, sample->points[output], random)) return false;
    if (!repair(context, size_of(draft->removed) + 2 * size_of(draft->rescaled) + 2)) return false;
    circuit_prune(sample, out);
    return circuit_content(out) != circuit_content(old);
}
