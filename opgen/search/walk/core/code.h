/* Circuits as arrays of words, which is how they pass to and from Python (see circuit.py).
 *
 *     the number of nodes, the nodes, then the node of each output
 *     SUM count (node coefficient)...    PRODUCT node node    SQUARE node    CUBE node
 *     GIVEN index count node...
 */
#ifndef CODE_H
#define CODE_H

#include "draft.h"
#include "sums.h"

/* No code is longer: a sum has at most MAX_VALUES terms, and sharing only removes terms. */
enum { MAX_CODE = 1 + 6 * MAX_VALUES + 2 * MAX_SUMS + 2 * MAX_FORMS * MAX_VALUES + MAX_OUTPUTS };

/* Drops duplicates and dead gates on the way. False if the circuit is too large. */
bool code_read(Draft *draft, const Sample *sample, const uint32_t *code, Circuit *circuit);
/* Returns the number of words. */
int code_write(const Sample *sample, const Circuit *circuit, const Sums *sums, uint32_t *code);

#endif
