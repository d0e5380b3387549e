#include "circuit.h"

#include <string.h>

void form_find_support(Form *form) {
    form->support = 0;
    for (int i = 0; i < MAX_VALUES; i++)
        form->support |= (uint64_t)(form->coefficient[i] != 0) << i;
}

void form_scale(const Field *f, Form *form, element factor) {
    FOR_EACH(i, form->support) form->coefficient[i] = mul(f, form->coefficient[i], factor);
}

void form_add(const Field *f, Form *form, element factor, const Form *other) {
    FOR_EACH(i, other->support) {
        form->coefficient[i] = add(f, form->coefficient[i], mul(f, factor, other->coefficient[i]));
        form->support = form->coefficient[i] ? form->support | bit(i) : form->support & ~bit(i);
    }
}

void form_normalise(const Field *f, Form *form) {
    element commonest = 1;
    int most = 0;
    FOR_EACH(i, form->support) {
        element size = magnitude(f, form->coefficient[i]);
        int count = 0;
        FOR_EACH(j, form->support) count += magnitude(f, form->coefficient[j]) == size;
        if (count >= most) most = count, commonest = form->coefficient[i];
    }
    form_scale(f, form, inverse(f, commonest));
}

bool forms_proportional(const Field *f, const Form *a, const Form *b) {
    if (a->support != b->support || !a->support) return false;
    const element *x = a->coefficient, *y = b->coefficient;
    int first = first_of(a->support);
    FOR_EACH(i, a->support)
        if (determinant(f, x[first], x[i], y[first], y[i])) return false;
    return true;
}

void form_evaluate(const Field *f, const Circuit *circuit, const Form *form, Fingerprint *out) {
    int first = form->support ? first_of(form->support) : 0;
    int count = form->support ? last_of(form->support) + 1 - first : 0;
    lanes_combine(f, out->lane, form->coefficient + first, (const element *)&circuit->value[first],
                  sizeof(Fingerprint) / sizeof(element), count, circuit->lanes);
}

uint64_t gate_reads(const Gate *gate) {
    uint64_t reads = 0;
    for (int i = 0; i < gate->arity; i++) reads |= gate->operand[i].support;
    return reads;
}

uint64_t circuit_products(const Circuit *circuit) {
    uint64_t products = 0;
    for (int i = 0; i < circuit->size; i++)
        if (circuit->gate[i].kind != GIVEN) products |= bit(i);
    return products;
}

void circuit_copy(const Sample *sample, Circuit *out, const Circuit *circuit) {
    out->size = circuit->size;
    out->lanes = circuit->lanes;
    memcpy(out->output, circuit->output, (size_t)sample->outputs * sizeof(Form));
    memcpy(out->gate, circuit->gate, (size_t)circuit->size * sizeof(Gate));
    memcpy(out->value, circuit->value, (size_t)circuit->size * sizeof(Fingerprint));
}

static void renumber(Form *form, const int *place) {
    uint64_t support = 0;
    FOR_EACH(i, form->support) {
        element coefficient = form->coefficient[i];
        form->coefficient[i] = 0;
        form->coefficient[place[i]] = coefficient;
        support |= bit(place[i]);
    }
    form->support = support;
}

void circuit_prune(const Sample *sample, Circuit *circuit) {
    uint64_t live = 0;
    for (int i = 0; i < sample->outputs; i++) live |= circuit->output[i].support;
    for (int i = circuit->size - 1; i >= 0; i--) {
        if (!circuit->gate[i].arity) live |= bit(i);
        if (live & bit(i)) live |= gate_reads(&circuit->gate[i]);
    }
    if (size_of(live) == circuit->size) return;
    int place[MAX_VALUES] = {0};
    circuit->size = 0;
    FOR_EACH(i, live) {
        int to = place[i] = circuit->size++;
        if (to == (int)i) continue;
        Gate *gate = &circuit->gate[to];
        *gate = circuit->gate[i];
        circuit->value[to] = circuit->value[i];
        for (int j = 0; j < gate->arity; j++) renumber(&gate->operand[j], place);
    }
    for (int i = 0; i < sample->outputs; i++) renumber(&circuit->output[i], place);
}

uint64_t circuit_shape(const Sample *sample, const Circuit *circuit) {
    uint64_t hash = 1;
    for (int i = 0; i < circuit->size; i++) {
        const Gate *gate = &circuit->gate[i];
        hash = mix(hash + gate->kind);
        for (int j = 0; j < gate->arity; j++) hash = mix(hash + gate->operand[j].support);
    }
    for (int i = 0; i < sample->outputs; i++) hash = mix(hash + circuit->output[i].support);
    return hash;
}

uint64_t circuit_content(const Circuit *circuit) {
    uint64_t hash = 0;
    for (int i = 0; i < circuit->size; i++)
        hash += mix((uint64_t)circuit->value[i].lane[0] << 3 | circuit->gate[i].kind);
    return hash;
}
