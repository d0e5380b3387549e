/* Structures behind pointers, results first, and calls that work in place. */
typedef struct { unsigned long v; } fe;
typedef struct { fe x, y, z; } point;
#define ROUNDS 3
enum { P = 1000003 };

static void fe_mul(fe *r, const fe *a, const fe *b) { r->v = a->v * b->v % P; }
static void fe_sqr(fe *r, const fe *a) { r->v = a->v * a->v % P; }
static void fe_add(fe *r, const fe *a) { r->v = (r->v + a->v) % P; }
static void fe_neg(fe *r, const fe *a) { r->v = (P - a->v) % P; }
static void fe_scale(fe *r, int n) { r->v = r->v * (unsigned long)n % P; }

static void take_away(fe *r, const fe *a)
{
    fe t;
    fe_neg(&t, a);
    fe_add(r, &t);
}

/* Jacobian doubling for a = 0, with a product more than it needs. */
void subject(point *r, const point *p)
{
    fe yy, m, s, t[2];
    const fe *y = &p->y;

    fe_sqr(&yy, y);
    fe_sqr(&m, &p->x);
    fe_scale(&m, 3);
    fe_mul(&s, &p->x, y);
    fe_mul(&s, &s, y);
    fe_scale(&s, 4);
    fe_mul(&r->z, y, &p->z);
    fe_add(&r->z, &r->z);
    fe_sqr(&r->x, &m);
    for (int i = 0; i < 2; i++)
        take_away(&r->x, &s);
    take_away(&s, &r->x);
    fe_mul(&r->y, &m, &s);
    fe_sqr(&t[1], &yy);
    for (int i = 0; i < ROUNDS; ++i) {
        fe_add(&t[1], &t[1]);
    }
    take_away(&r->y, &t[1]);
}
