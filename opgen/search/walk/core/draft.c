#include "draft.h"

bool pool_has(const Pool *pool, const Field *f, const Fingerprint *x) {
    for (int i = 0; i < pool->count; i++)
        if (fingerprints_proportional(f, x, pool->item[i])) return true;
    return false;
}

void pool_shuffle(Pool *pool, Random *random) {
    for (int i = pool->count - 1; i > 0; i--) {
        int j = below(random, i + 1);
        const Fingerprint *item = pool->item[i];
        pool->item[i] = pool->item[j];
        pool->item[j] = item;
    }
}

void draft_begin(Draft *draft, const Sample *sample, Circuit *circuit, int lanes) {
    draft->sample = sample;
    draft->circuit = circuit;
    draft->span.field = sample->field;
    draft->span.lanes = circuit->lanes = lanes;
    draft->span.rank = circuit->size = 0;
    draft->known.count = draft->local.count = 0;
    draft->failed = false;
}

void draft_revise(Draft *draft, const Sample *sample, Circuit *circuit, const Circuit *old,
                  uint64_t removed) {
    draft_begin(draft, sample, circuit, old->lanes);
    draft->old = old;
    draft->removed = removed;
    draft->pending = (UINT64_MAX >> (MAX_VALUES - old->size)) & ~removed;
    draft->unmet = bit(sample->outputs) - 1;
    draft->rescaled = 0;
    for (int i = 0; i < old->size; i++)
        for (int j = 0; j < old->gate[i].arity; j++)
            form_evaluate(sample->field, old, &old->gate[i].operand[j], &draft->old_operand[i][j]);
    for (int i = 0; i < sample->outputs; i++)
        form_evaluate(sample->field, old, &old->output[i], &draft->output[i]);
}

bool draft_place(Draft *draft, const Gate *gate, const Fingerprint *value) {
    Circuit *circuit = draft->circuit;
    Insertion insertion = span_insert(&draft->span, value);
    draft->failed |= insertion == REFUSED;
    if (insertion != INSERTED) return false;
    circuit->gate[circuit->size] = *gate;
    circuit->value[circuit->size] = *value;
    pool_add(&draft->known, &circuit->value[circuit->size++]);
    return true;
}

bool draft_compute(Draft *draft, Gate *gate, Fingerprint *value) {
    const Field *f = draft->sample->field;
    Circuit *circuit = draft->circuit;
    Fingerprint factor[2] = {0};
    gate->arity = gate->kind == PRODUCT ? 2 : 1;
    for (int i = 0; i < gate->arity; i++) form_evaluate(f, circuit, &gate->operand[i], &factor[i]);
    lanes_multiply(f, value->lane, factor[0].lane, factor[gate->arity - 1].lane, circuit->lanes);
    if (gate->kind == CUBE)
        lanes_multiply(f, value->lane, value->lane, factor[0].lane, circuit->lanes);
    if (gate->kind == PRODUCT && forms_proportional(f, &gate->operand[0], &gate->operand[1])) {
        Fingerprint square = {0};
        gate->kind = SQUARE;
        return draft_compute(draft, gate, &square);
    }
    if (!draft_place(draft, gate, value)) return false;
    int placed = circuit->size - 1;
    pool_add(&draft->local, &circuit->value[placed]);
    for (int i = 0; i < gate->arity; i++) {
        if (size_of(gate->operand[i].support) < 2) continue;
        draft->new_operand[placed][i] = factor[i];
        pool_add(&draft->known, &draft->new_operand[placed][i]);
        pool_add(&draft->local, &draft->new_operand[placed][i]);
    }
    return true;
}

static void try_old_gate(Draft *draft, int index) {
    const Gate *old = &draft->old->gate[index];
    const Fingerprint *operand = draft->old_operand[index];
    if (gate_reads(old) & draft->pending) return;
    for (int i = 0; i < old->arity; i++)
        if (!span_contains(&draft->span, &operand[i])) return;
    Gate gate = {.kind = old->kind, .arity = old->arity, .given = old->given};
    for (int i = 0; i < old->arity; i++) {
        span_coordinates(&draft->span, &operand[i], &gate.operand[i]);
        if (size_of(gate.operand[i].support) > 1) pool_add(&draft->known, &operand[i]);
    }
    draft->pending &= ~bit(index);
    draft_place(draft, &gate, &draft->old->value[index]);
}

bool draft_advance(Draft *draft) {
    FOR_EACH(i, draft->pending) try_old_gate(draft, (int)i);
    FOR_EACH(i, draft->unmet) {
        if (!span_contains(&draft->span, &draft->output[i])) continue;
        span_coordinates(&draft->span, &draft->output[i], &draft->circuit->output[i]);
        draft->unmet &= ~bit((int)i);
    }
    return !draft->unmet && !draft->failed;
}

void draft_targets(const Draft *draft, Pool *targets) {
    const Circuit *old = draft->old;
    uint64_t needed = 0;
    targets->count = 0;
    FOR_EACH(i, draft->unmet) {
        uint64_t waits =
            draft->rescaled & bit((int)i) ? 0 : old->output[i].support & draft->pending;
        needed |= waits;
        if (!waits) pool_add(targets, &draft->output[i]);
    }
    for (int i = old->size - 1; i >= 0; i--) {
        for (int j = 0; needed & bit(i) && j < old->gate[i].arity; j++) {
            uint64_t waits = old->gate[i].operand[j].support & draft->pending;
            needed |= waits;
            if (!waits) pool_add(targets, &draft->old_operand[i][j]);
        }
    }
}
