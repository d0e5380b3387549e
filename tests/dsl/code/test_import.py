"""Imported functions mean what their source computes, and go back into it."""

import re
import subprocess
from pathlib import Path
from random import Random

import pytest

from opgen import api
from opgen.errors import InputError

HERE = Path(__file__).parent
P = 1000003
RESULT_LAST = ["fmul(a, b, out) = a*b", "fadd(a, b, c) = a + b", "fsub(a, b, out) = a - b"]
OPERATIONS = {"pointers.c": ["fe_scale(out, n) = n*out"], "arrays.c": RESULT_LAST, "values.rs": []}
CLAIM = """
use shortw
formula checked on jacobian:
    claim P3 = 2*P1
    assume a = 0
    X3, Y3, Z3 = subject(X1, Y1, Z1)
"""
C_MAIN = """
#include <stdio.h>
int main(void) {
    unsigned long a[3] = {1234, 56789, 987654}, r[3];
    subject((void *)r, (void *)a);
    subject((void *)a, (void *)a);
    printf("%lu %lu %lu %lu %lu %lu", r[0], r[1], r[2], a[0], a[1], a[2]);
}
"""
RUST_MAIN = """
fn main() {
    let r = Point { x: Fe(1234), y: Fe(56789), z: Fe(987654) }.subject();
    print!("{0} {1} {2} {0} {1} {2}", r.x.0, r.y.0, r.z.0);
}
"""


def imported(name, **options):
    return api.import_function(HERE / name, function="subject", op=OPERATIONS[name], **options)


def run(source, name, folder):
    """Its results with the output apart from the input, and then on top of it."""
    is_c = name.endswith(".c")
    (folder / name).write_text(source + (C_MAIN if is_c else RUST_MAIN))
    compiler = (
        ["gcc", "-Werror=unused-variable"] if is_c else ["rustc", "-Adead_code", "-Dwarnings"]
    )
    subprocess.run([*compiler, name, "-o", "main"], cwd=folder, check=True)
    numbers = list(map(int, subprocess.check_output([folder / "main"]).split()))
    assert numbers[:3] == numbers[3:]
    return numbers[:3]


def with_function(source, function):
    whole = r"^void subject.*?^}\n|^    pub fn subject.*?^    }\n"
    return re.sub(whole, lambda _: function, source, flags=re.DOTALL | re.MULTILINE)


def affine(x, y, z):
    return x * pow(z, -2, P) % P, y * pow(z, -3, P) % P


@pytest.mark.parametrize("name", ["pointers.c", "values.rs"])
def test_a_claim_proves_the_source_and_a_cheaper_formula_replaces_it(name, tmp_path, require):
    require("gcc" if name.endswith(".c") else "rustc")
    checked = api.parse_formulas(imported(name) + CLAIM)[-1]
    assert api.verify(checked).is_proved
    found = api.optimize(checked, cost="S=0.8,A=0.05", moves=300).formula
    (stored,) = api.parse_formulas(api.convert([found], "op"))
    assert api.cost(stored)["M"] < api.cost(checked)["M"] == 4
    source = (HERE / name).read_text()
    new = with_function(source, api.convert([stored], "calls"))
    assert new != source
    assert affine(*run(new, name, tmp_path)) == affine(*run(source, name, tmp_path))


def test_a_wrong_function_is_refuted(tmp_path):
    path = tmp_path / "wrong.c"
    path.write_text((HERE / "pointers.c").read_text().replace("ROUNDS 3", "ROUNDS 2"))
    text = api.import_function(path, function="subject", op=OPERATIONS["pointers.c"])
    assert api.verify(api.parse_formulas(text + CLAIM)[-1]).status.value == "refuted"


def test_a_program_goes_back_exactly(tmp_path, require, opgen):
    require("gcc")
    options = [word for text in RESULT_LAST for word in ("--op", text)]
    for command in (
        ["import", HERE / "arrays.c", "--function", "subject", *options, "-o", "a.op"],
        ["optimize", "a.op", "--cost", "S=0.5,D=0.1,A=0.01", "--moves", "300", "-o", "b.op"],
        ["convert", "b.op", "--format", "calls"],
    ):
        result = opgen(*command, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
    a, b, c = 1234, 56789, 987654
    square = [(a * a + 10 * b * c) % P, (2 * a * b + 5 * c * c) % P, (b * b + 2 * a * c) % P]
    source = with_function((HERE / "arrays.c").read_text(), result.stdout)
    assert run(source, "arrays.c", tmp_path) == square


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("pointers.c", "fe_sqr(&m", "fe_sqr(&r->x"), ("values.rs", "let s = &", "let mut t")],
)
def test_some_lines_go_back_among_the_others(name, first, last, tmp_path, require):
    require("gcc" if name.endswith(".c") else "rustc")
    source = (HERE / name).read_text()
    lines = source.splitlines(keepends=True)
    start, end = (next(n for n, x in enumerate(lines) if text in x) for text in (first, last))
    (program,) = api.parse_formulas(imported(name, lines=f"{start + 1}-{end + 1}"))
    lines[start : end + 1] = api.convert([program], "calls")
    assert run("".join(lines), name, tmp_path) == run(source, name, tmp_path)


def read(tmp_path, text, suffix=".c", **options):
    path = (tmp_path / "f").with_suffix(suffix)
    path.write_text(text)
    return api.import_function(path, function="f", **options)


def body(text):
    lines = (line.strip() for line in text.splitlines())
    return "; ".join(x for x in lines if not x.startswith(("dialect", "source", "#")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "void g(fe *r, fe *q) { fe_mul(r, &q[0], &q[1]); }\n"
            "void f(fe *r, fe *a) { g(r, &a[1]); }",
            "f(a1, a2) -> (r):; r = a1*a2",
        ),
        (
            "void g(fe *r, fe a) { *r = fe_sqr(a); *r = fe_add(*r, a); }\n"
            "void f(fe *x) { g(x, *x); }",
            "f(x) -> (new_x):; x_v = x^2; new_x = x_v + x",
        ),
        (
            "void g(fe r, const fe a) { fe_sqr(r, a); fe_add(r, r, a); }\n"
            "void f(fe x) { g(x, x); }",
            "f(x) -> (new_x):; x_v = x^2; new_x = x_v + x_v",
        ),
        (
            "pt f(pt p) { pt q = p; fe_neg(&p.x, &p.y); return (pt){.x = p.x, .y = q.x}; }",
            "f(p_x, p_y) -> (out_x, out_y):; out_x = -p_y; out_y = p_x",
        ),
        (
            "void f(fe *r, struct s *p) { FE_MUL(r, &p->curve->a, &B); }",
            "f(p_curve_a) -> (r):; parameters B; r = p_curve_a*B",
        ),
    ],
)
def test_aliases_and_copies_are_told_apart(tmp_path, text, expected):
    assert body(read(tmp_path, text)) == f"program {expected}"


@pytest.mark.parametrize(
    ("statement", "cause", "remedy"),
    [
        ("fe_inv(r, a);", "what `fe_inv` does is not known", "--op 'fe_inv(out, a) = ...'"),
        ("fe_muladd(r, a, a);", "`fe_muladd` does is not known", "--op"),
        ("fe_cneg(r, a);", "`fe_cneg` does is not known", "--op"),
        ("fe_mul(r, a, a, p);", "`fe_mul` does is not known", "--op"),
        ("fe_add(a, a, t);", "`t` is read before it is set", "--op"),
        ("fe_mul(r, a, n);", "`n` is an integer", "--op"),
        ("if (n) fe_sqr(r, a);", "`(n)` is not known before", "--lines"),
        ("while (1) fe_sqr(r, a);", "not straight-line", "--lines"),
        ("for (int i = 0; 1; ) ;", "runs over 100000 statements", "smaller"),
        ("r[0] = a[0] * a[1];", "machine words", "--lines"),
        ("fe_sqr(r, a); fe_sqr(t, a[0]);", "both whole and by its members", "--inline"),
        ("f(r, a, n);", "calls itself", "--lines"),
        ("fe_sqr(r a);", "does not parse", "cc -E"),
        ("r->flag = 0;", "stores an integer", "--lines"),
    ],
)
def test_what_is_not_understood_is_refused_at_its_line(tmp_path, statement, cause, remedy):
    with pytest.raises(InputError) as caught:
        read(tmp_path, f"void f(fe r, fe a, int n) {{\n fe t;\n {statement}\n}}")
    assert caught.value.location.line == 3
    assert cause in caught.value.cause
    assert remedy in caught.value.remedy


def test_a_method_of_another_type_is_not_taken_for_the_one_in_this_file(tmp_path):
    text = "impl A { fn g(&self) -> A { -*self }\n fn f(&self) -> B { self.c.g() } }"
    with pytest.raises(InputError, match="what `g` does is not known"):
        read(tmp_path, text, ".rs")
    assert "out = xi*self_c" in read(tmp_path, text, ".rs", op=["g(a) = xi*a"])


def test_two_functions_of_one_name_need_a_line(tmp_path):
    text = "#if A\nvoid f(fe r){ fe_sqr(r, r); }\n#else\nvoid f(fe r){ fe_neg(r, r); }\n#endif\n"
    with pytest.raises(InputError, match="`f:2`, `f:4`"):
        read(tmp_path, text)
    assert "new_r = -r" in api.import_function(tmp_path / "f.c", function="f:4")


@pytest.mark.parametrize("rounds", [150, pytest.param(4000, marks=pytest.mark.full)])
def test_damaged_sources_are_read_or_refused(tmp_path, rounds):
    noise = [*'(){}[]&*;,.=-+0 \n"é$', "->", "::", "..", "self", "return ", "let ", "mut ", "999"]
    outcomes = set()
    for seed in range(rounds):
        rng = Random(seed)
        name = rng.choice(list(OPERATIONS))
        pieces = re.findall(r"\w+|\s+|.", (HERE / name).read_text())
        for _ in range(rng.choice([1, 1, 2, 4])):
            index = rng.randrange(len(pieces) // 2, len(pieces))
            other = rng.choice(rng.choice([noise, pieces]))
            pieces[index] = rng.choice(["", other, pieces[index] + other])
        (tmp_path / name).write_text("".join(pieces))
        try:
            text = api.import_function(tmp_path / name, function="subject", op=OPERATIONS[name])
            outcomes.add(bool(api.convert(api.parse_formulas(text), "calls")))
        except InputError as error:
            assert error.location.line and error.remedy, f"seed {seed}: {error}"
            outcomes.add(False)
    assert outcomes == {True, False}
