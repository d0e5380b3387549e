/* The gap between the span V and the targets T, and the linear algebra that narrows it.
 *
 * A gate makes progress if it lies in V + T but not in V. With one factor fixed, that is a linear
 * condition on the other. */
#ifndef GAP_H
#define GAP_H

#include "draft.h"

enum { MAX_TARGETS = 12, MAX_SUGGESTED = 12, MAX_DOMAIN = MAX_VALUES + MAX_SUGGESTED };
enum { MAX_EQUATIONS = 2 * MAX_DOMAIN + MAX_TARGETS };

/* The values multiplier * v^(p^twist), for v in V. */
typedef struct {
    const Fingerprint *multiplier;
    int twist;
} Family;

typedef struct {
    const Draft *draft;
    const Pool *near;
    int count;                              /* the dimension of T modulo V */
    element target[MAX_TARGETS][MAX_LANES]; /* a basis of it, as residuals */
    element echelon[MAX_TARGETS][BLOCK];    /* their first lanes, in echelon form */
    element equation[MAX_EQUATIONS][SPAN_STRIDE];
    /* A graded gap asks only about members of V that have the weight to reach a target. That is
     * far quicker, and misses only what needs terms of mixed weight. */
    int widest; /* how many of them to ask about at once, the nearest first */
    Pool members;
    element member_weight[MAX_POOL];
    int weight_count;
    element weight[MAX_TARGETS + MAX_VALUES];
} Gap;

/* `near` are members of V that solutions should tend to use. A `widest` of 0 turns grading off. */
void gap_measure(Gap *gap, const Draft *draft, const Pool *near, int widest, Random *random);
/* A random v whose member of `family`, plus one of `helper` if that is given, makes progress. */
bool gap_solve(Gap *gap, const Family *helper, Family family, Random *random, Form *v);
/* Whether x^2 lies in V + T. */
bool gap_holds_square(const Gap *gap, const Fingerprint *x);
/* A nonzero c for which (x + c*y)^2 lies in V + T, or 0. The characteristic is odd. */
element gap_complete_square(const Gap *gap, const Fingerprint *x, const Fingerprint *y,
                            Random *random);

#endif
