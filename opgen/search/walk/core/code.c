#include "code.h"

#include <stdlib.h>

/* Reads one node, and leaves its coordinates in `form`. Returns the rest of the code. */
static const uint32_t *read_node(Draft *draft, const uint32_t *code, const Form *nodes,
                                 Form *form) {
    const Sample *sample = draft->sample;
    const Field *f = sample->field;
    Gate gate = {.kind = (Kind)*code++};
    if (gate.kind == SUM) {
        for (uint32_t terms = *code++; terms; terms--, code += 2)
            form_add(f, form, field_import(f, code[1]), &nodes[code[0]]);
        return code;
    }
    if (gate.kind == GIVEN) gate.given = (int)*code++;
    gate.arity = gate.kind == GIVEN ? (int)*code++ : gate.kind == PRODUCT ? 2 : 1;
    for (int i = 0; i < gate.arity; i++) gate.operand[i] = nodes[*code++];
    Fingerprint value = {0};
    if (gate.kind == GIVEN) {
        for (int i = 0; i < sample->lanes; i++)
            value.lane[i] = field_import(f, sample->givens[gate.given * sample->lanes + i]);
        draft_place(draft, &gate, &value);
    } else {
        draft_compute(draft, &gate, &value);
    }
    span_coordinates(&draft->span, &value, form);
    return code;
}

/* Solving for two products may take three lanes for each value. Where lanes are slow, the rare
 * systems that need more than two are passed over. */
static void drop_spare_lanes(const Field *f, Circuit *circuit) {
    int lanes = whole_blocks((f->logs ? 2 : 3) * circuit->size + 12);
    if (lanes >= circuit->lanes) return;
    for (int i = 0; i < circuit->size; i++)
        circuit->value[i].lane[lanes - 1] = circuit->value[i].lane[circuit->lanes - 1];
    circuit->lanes = lanes;
}

bool code_read(Draft *draft, const Sample *sample, const uint32_t *code, Circuit *circuit) {
    uint32_t count = *code++;
    Form *nodes = calloc(count, sizeof *nodes);
    if (!nodes) return false;
    draft_begin(draft, sample, circuit, sample->lanes);
    for (uint32_t i = 0; i < count && !draft->failed; i++)
        code = read_node(draft, code, nodes, &nodes[i]);
    if (!draft->failed) {
        for (int i = 0; i < sample->outputs; i++) circuit->output[i] = nodes[code[i]];
        circuit_prune(sample, circuit);
        drop_spare_lanes(sample->field, circuit);
    }
    free(nodes);
    return !draft->failed && circuit->size;
}

typedef struct {
    const Field *field;
    const Sums *sums;
    uint32_t *end, count;
    uint32_t after[MAX_VALUES + MAX_SUMS]; /* for each column, 1 + its node once it is written */
} Writer;

static void put(Writer *writer, uint32_t word) { *writer->end++ = word; }

static uint32_t write_column(Writer *writer, int column) {
    if (!writer->after[column]) {
        const Sum *sum = &writer->sums->sum[column - MAX_VALUES];
        for (int i = 0; i < sum->count; i++) write_column(writer, sum->column[i]);
        put(writer, SUM);
        put(writer, (uint32_t)sum->count);
        for (int i = 0; i < sum->count; i++) {
            put(writer, writer->after[sum->column[i]] - 1);
            put(writer, field_export(writer->field, sum->coefficient[i]));
        }
        writer->after[column] = ++writer->count;
    }
    return writer->after[column] - 1;
}

int code_write(const Sample *sample, const Circuit *circuit, const Sums *sums, uint32_t *code) {
    Writer writer = {.field = sample->field, .sums = sums, .end = code + 1};
    uint32_t nodes[MAX_OUTPUTS];
    int column = MAX_VALUES;
    for (int i = 0; i < circuit->size; i++) {
        const Gate *gate = &circuit->gate[i];
        for (int j = 0; j < gate->arity; j++) nodes[j] = write_column(&writer, column++);
        put(&writer, gate->kind);
        if (gate->kind == GIVEN) {
            put(&writer, (uint32_t)gate->given);
            put(&writer, (uint32_t)gate->arity);
        }
        for (int j = 0; j < gate->arity; j++) put(&writer, nodes[j]);
        writer.after[i] = ++writer.count;
    }
    for (int i = 0; i < sample->outputs; i++) nodes[i] = write_column(&writer, column++);
    for (int i = 0; i < sample->outputs; i++) put(&writer, nodes[i]);
    code[0] = writer.count;
    return (int)(writer.end - code);
}
