/* Arrays behind a typedef, results last, and a constant. */
typedef unsigned long fe[1];
typedef fe triple[3];
enum { P = 1000003 };
static const fe XI = {5};

static void fmul(const fe a, const fe b, fe c) { c[0] = a[0] * b[0] % P; }
static void fadd(const fe a, const fe b, fe c) { c[0] = (a[0] + b[0]) % P; }
static void fsub(const fe a, const fe b, fe c) { c[0] = (a[0] + P - b[0]) % P; }

static void cross(fe out, const triple a, int i, int j)
{
    fmul(a[i], a[j], out);
    fadd(out, out, out);
}

/* The square of a[0] + a[1] v + a[2] v^2, where v^3 = XI. */
void subject(triple r, const triple a)
{
    fe t0, t1, t2, u;

    cross(t0, a, 1, 2);
    fmul(XI, t0, t0);
    fmul(a[0], a[0], u);
    fadd(t0, u, t0);
    cross(t1, a, 0, 1);
    fmul(a[2], a[2], u);
    fmul(u, XI, u);
    cross(t2, a, 0, 2);
    fadd(t1, u, t1);
    fmul(a[1], a[1], u);
    fadd(t2, u, r[2]);
    fsub(t0, u, t0);
    fadd(t0, u, r[0]);
    fsub(t1, u, t1);
    fadd(t1, u, r[1]);
}
