"""The evaluator gives what compiled code gives, and lets a domain take over any part."""

from pathlib import Path
from random import Random

import pytest

from opgen.low import PORTABLE, Word, define, load, size, u8, u32
from opgen.low.domain import Domain, Failed, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.types import part_types
from tests.low import harness
from tests.low.test_programs import sample_units

SAMPLES = Path(__file__).with_name("samples.low")


def drawn(of, rng):
    if not isinstance(of, Word):
        return tuple(drawn(part, rng) for part in part_types(of))
    small = rng.randrange(45)
    return small if of is size else of.wrap(rng.choice([0, -1, small, rng.getrandbits(64)]))


def outcome(call, *arguments):
    try:
        return call(*arguments)
    except (Failed, harness.Failed) as failed:
        return failed.args[0]


def function(name):
    return getattr(load(SAMPLES), name).specialise().function


def test_every_construct_gives_what_compiled_code_gives(require, tmp_path):
    require("gcc")
    rng, evaluator = Random(0), Evaluator()
    with harness.Compiled(sample_units(), PORTABLE, "gcc", tmp_path) as program:
        for name, callee in program.functions.items():
            for _ in range(40):
                arguments = [drawn(parameter.type, rng) for parameter in callee.parameters]
                expected = outcome(program.call, name, *arguments)
                assert outcome(evaluator.call, callee, *arguments) == expected, (name, arguments)


def test_functions_are_replaced_by_contracts_on_opaque_values():
    class Text(Domain):
        def replacement(self, callee):
            contracts = {"pair_sum": "({} + {})", "scaled_3": "3{}", "scaled_5": "5{}"}
            return contracts[callee.name].format if callee.name in contracts else None

    assert Evaluator(Text()).call(function("linear"), "a", "b") == "((3a + b) + 5b)"


def test_code_can_look_inside_an_opaque_value():
    class Complex(Domain):
        def compose(self, of, members):
            return complex(*members)

        def decompose(self, of, opaque):
            return int(opaque.real), int(opaque.imag)

    assert Evaluator(Complex()).call(function("exchange"), 1 + 2j, 3 + 4j) == (4 + 3j, 1 + 2j)


def test_unknown_words_go_to_the_domain():
    class Text(Domain):
        def operate(self, symbol, of, *operands):
            return f"({f' {symbol} '.join(map(str, operands))})"

    assert Evaluator(Text()).call(function("pair_sum"), ("x", 2), (3, 4)) == ("(x + 3)", 6)


def test_it_names_the_lines_at_which_a_domain_is_stuck():
    with pytest.raises(Stuck, match="not known") as raised:
        Evaluator().call(function("linear"), (1, 2), ("unknown", 4))
    outer, inner = raised.value.trace
    assert (Path(outer.path).name, outer.text.strip()) == (SAMPLES.name, "return 3 * a + b + 5 * b")
    assert SAMPLES.read_text().split("\n")[inner.line - 1].strip().startswith("return Pair(a.x + b")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (lambda a, i: a[i], "outside an array of 4"),
        (lambda a, i: u32(a[0]) << i, "shifted by 40"),
        (lambda a, i: i - 41, "wraps"),
        (lambda a, i: 7 // (i - 40), "division by zero"),
    ],
)
def test_what_has_no_defined_result_is_refused(body, reason):
    with pytest.raises(Stuck, match=reason):
        Evaluator().call(define("f", {"a": u8[4], "i": size}, body).function, (1, 2, 3, 4), 40)
