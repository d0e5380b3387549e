/* A circuit: values that are linearly independent, each a gate on linear forms in earlier ones. */
#ifndef CIRCUIT_H
#define CIRCUIT_H

#include "field.h"
#include "random.h"

enum { MAX_VALUES = 64, MAX_OUTPUTS = 32, MAX_OPERANDS = 3, MAX_LANES = 128 };

/* A fingerprint: a value at many random inputs, one to a lane. The last lane in use repeats the
 * first at another projective scale. It shows a value's weight, and takes no part in spans. */
typedef struct {
    element lane[MAX_LANES + BLOCK];
} Fingerprint;

/* A GIVEN is an input, or an operation that the walk cannot see into, such as an inverse.
 * A SUM appears in code only; in a circuit it is a form. */
typedef enum { PRODUCT, SQUARE, CUBE, GIVEN, SUM } Kind;

typedef struct {
    uint64_t support; /* the values with nonzero coefficients */
    element coefficient[MAX_VALUES];
} Form;

typedef struct {
    Kind kind;
    int arity;
    int given; /* which of the sample's givens */
    Form operand[MAX_OPERANDS];
} Gate;

typedef struct {
    int size, lanes;
    Form output[MAX_OUTPUTS];
    Gate gate[MAX_VALUES];
    Fingerprint value[MAX_VALUES];
} Circuit;

/* One curve, with random inputs on it. native.py fills this in, and mirrors the layout. */
typedef struct {
    const Field *field;
    int32_t lanes, outputs;
    int32_t one;                 /* the given that is the constant 1, or -1 */
    const uint32_t *givens;      /* `lanes` integers for each given */
    const int32_t *given_prices; /* what each costs */
    const int32_t *points;       /* for each output, the point that it belongs to */
    const int32_t *weights;      /* and its projective weight there; 0 if it must not change */
    int32_t guess_count, listed_count;
    const uint32_t *guesses; /* constants worth trying in a sum, the likeliest first */
    const uint32_t *listed;  /* those that are in the table of constants, in increasing order */
    const int32_t *listed_prices; /* if constants are priced by value: theirs, then any other's */
} Sample;

void form_find_support(Form *form);
void form_scale(const Field *f, Form *form, element factor);
/* form += factor * other */
void form_add(const Field *f, Form *form, element factor, const Form *other);
/* Scales a form so that its commonest coefficient, up to sign, is 1. */
void form_normalise(const Field *f, Form *form);
bool forms_proportional(const Field *f, const Form *a, const Form *b);
void form_evaluate(const Field *f, const Circuit *circuit, const Form *form, Fingerprint *out);

/* The values that a gate reads. */
uint64_t gate_reads(const Gate *gate);
/* The values that the walk may remove: all but the givens. */
uint64_t circuit_products(const Circuit *circuit);
void circuit_copy(const Sample *sample, Circuit *out, const Circuit *circuit);
/* Deletes the gates that no output needs. */
void circuit_prune(const Sample *sample, Circuit *circuit);
/* Equal for circuits that differ in their nonzero coefficients alone. */
uint64_t circuit_shape(const Sample *sample, const Circuit *circuit);
/* Equal for circuits that differ in the order of their gates alone. */
uint64_t circuit_content(const Circuit *circuit);

#endif
