/* The move that keeps every gate and changes only scales, as from (2x)*y to 2(x*y). */
#include <string.h>

#include "move.h"

typedef struct {
    element up, down; /* a factor and its inverse */
} Scale;

static Scale times(const Field *f, Scale a, Scale b) {
    return (Scale){mul(f, a.up, b.up), mul(f, a.down, b.down)};
}

static element small_ratio(const Field *f, Random *random) {
    element n = field_import(f, (chance(random, 70) ? 2 : 3) % f->p);
    return !n ? 1 : chance(random, 50) ? n : inverse(f, n);
}

/* The coefficient with which some sum reads a value. */
static element random_use(const Sample *sample, const Circuit *circuit, int value, Random *random) {
    element chosen = 1;
    int uses = 0;
    for (int i = 0; i < circuit->size + sample->outputs; i++) {
        bool is_gate = i < circuit->size;
        const Form *form = is_gate ? circuit->gate[i].operand : &circuit->output[i - circuit->size];
        for (int j = is_gate ? circuit->gate[i].arity : 1; j; j--, form++)
            if (form->coefficient[value] && !below(random, ++uses))
                chosen = form->coefficient[value];
    }
    return chosen;
}

/* Restates a form in values that have been scaled. */
static void restate(const Field *f, Form *form, const Scale *scale) {
    FOR_EACH(i, form->support) form->coefficient[i] = mul(f, form->coefficient[i], scale[i].down);
}

/* The scale that keeps the form's last bare term bare. */
static Scale inherited(const Field *f, const Form *form, const Scale *scale) {
    Scale result = {1, 1};
    FOR_EACH(i, form->support)
        if (is_sign(f, form->coefficient[i])) result = scale[i];
    return result;
}

/* Scales every operand that equals `chosen`. Later gates absorb the change or pass it on. */
static void scale_operand(const Sample *sample, Circuit *circuit, const Form *chosen,
                          int gate_index, element factor, Random *random) {
    const Field *f = sample->field;
    const Scale unit = {1, 1}, change = {factor, inverse(f, factor)};
    bool everywhere = size_of(chosen->support) > 1 || chance(random, 30);
    int percent_passed_on = 50 * below(random, 3);
    Scale scale[MAX_VALUES];
    for (int i = 0; i < circuit->size; i++) {
        Gate *gate = &circuit->gate[i];
        scale[i] = unit;
        for (int j = 0; j < gate->arity; j++) {
            Form *form = &gate->operand[j];
            Scale own = chance(random, percent_passed_on) ? inherited(f, form, scale) : unit;
            if ((everywhere || i == gate_index) && !memcmp(form, chosen, sizeof *form))
                own = change;
            if (gate->kind == GIVEN) own = unit;
            restate(f, form, scale);
            form_scale(f, form, own.up);
            for (int n = gate->kind == CUBE ? 3 : gate->kind == SQUARE ? 2 : 1; n; n--)
                scale[i] = times(f, scale[i], own);
        }
        if (scale[i].up == 1) continue;
        Fingerprint old = circuit->value[i];
        lanes_combine(f, circuit->value[i].lane, &scale[i].up, old.lane, 0, 1, circuit->lanes);
    }
    for (int i = 0; i < sample->outputs; i++) restate(f, &circuit->output[i], scale);
}

/* Only by numbers: a factor that is a parameter would lose the curves where it is zero. */
static void scale_point(const Sample *sample, Circuit *circuit, int point, element factor) {
    for (int i = 0; i < sample->outputs; i++) {
        if (sample->points[i] != point) continue;
        element raised = power(sample->field, factor, (uint32_t)sample->weights[i]);
        form_scale(sample->field, &circuit->output[i], raised);
    }
}

bool move_constant(MoveContext *context, const Sample *sample, Circuit *out, const Circuit *old) {
    const Field *f = sample->field;
    Random *random = &context->random;
    if (!circuit_products(old)) return false;
    int index = any_of(random, circuit_products(old)), style = below(random, 100);
    const Gate *gate = &old->gate[index];
    const Form *operand = &gate->operand[below(random, gate->arity)];
    element factor = style < 35 ? inverse(f, operand->coefficient[any_of(random, operand->support)])
                     : style < 65 ? random_use(sample, old, index, random)
                                  : small_ratio(f, random);
    int output = below(random, sample->outputs);
    if (is_sign(f, factor) || (style >= 85 && !sample->weights[output])) return false;
    circuit_copy(sample, out, old);
    if (style < 85) scale_operand(sample, out, operand, index, factor, random);
    else scale_point(sample, out, sample->points[output], factor);
    return true;
}
