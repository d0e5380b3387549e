"""The domains that follow bits agree with concrete runs, whatever the code is made of."""

from itertools import product
from pathlib import Path
from random import Random

import pytest

from opgen.low import i8, load, u8
from opgen.low.arithmetic import known_operation
from opgen.low.domain import Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.bits.binary import BinaryLogic
from opgen.low.proofs.bits.circuits import CircuitLogic, Gate
from opgen.low.proofs.bits.digits import Summaries
from opgen.low.proofs.bits.forms import Forms
from opgen.low.proofs.bits.ternary import TernaryLogic
from opgen.low.proofs.bits.vectors import combination
from opgen.low.proofs.bits.words import Bits, bits_of, from_stored_bits, stored_bits, stored_width
from opgen.low.storage import from_stored, to_stored

GATES = Path(__file__).with_name("gates.low")


def value_at(forms, weighted, point):
    """Of the expanded sum, where point[i] is the value of variable i."""
    terms, coefficients = [], []
    for i, row in forms.expanded(weighted):
        for j, weight in enumerate(row or ()):
            if c := point[i] * point[j] % forms.space.p:
                terms.append((len(coefficients), c))
                coefficients.append(weight)
    return combination(forms.space, coefficients, terms)


def symbolic_run(name):
    function = getattr(load(GATES), name).specialise().function
    logic = BinaryLogic(Summaries())
    types = [parameter.type for parameter in function.parameters]
    variables = [[1 << logic.forms.variable() for _ in range(stored_width(of))] for of in types]
    returned = logic.evaluator.body(function)(*map(from_stored_bits, types, variables))
    return function, logic.forms, stored_bits(function.results[0], returned)


@pytest.mark.parametrize("name", ["sum_of_three", "squared_nibbles", "product_of_bytes"])
def test_the_polynomial_of_a_function_gives_what_the_function_does(name):
    function, forms, bits = symbolic_run(name)
    rng, types = Random(0), [parameter.type for parameter in function.parameters]
    stored = [rng.getrandbits(stored_width(of)) for of in types]
    point = [1]
    for of, n in zip(types, stored, strict=True):
        point += [(n >> i) & 1 for i in range(stored_width(of))]
    returned = Evaluator().call(function, *map(from_stored, types, stored))
    weighted = [(bit, 1 << i) for i, bit in enumerate(bits)]
    assert value_at(forms, weighted, point) == to_stored(function.results[0], returned)


def test_a_bit_that_a_carry_may_reach_is_reported_at_its_line():
    _, forms, bits = symbolic_run("integer_product")
    assert any(row for _, row in forms.expanded([(bits[1], 1)]))
    with pytest.raises(Stuck) as raised:
        list(forms.expanded([(bits[2], 1)]))
    assert "(a & 255) * (b & 255)" in raised.value.trace[-1].text


@pytest.mark.parametrize("p", [2, 3])
def test_products_of_any_linear_forms_are_multiplied_out(p):
    rng, forms = Random(p), Forms(p)
    space = forms.space
    units = [space.unit(0), *(space.unit(forms.variable()) for _ in range(4))]
    factors = [[rng.randrange(p) for _ in units] for _ in range(12)]
    linear = [combination(space, units, [x for x in enumerate(c) if x[1]]) for c in factors]
    pairs = [(rng.randrange(12), rng.randrange(12)) for _ in range(20)] + [(3, 3)]
    weighted = [
        (forms.product(linear[i], linear[j]), space.unit(k)) for k, (i, j) in enumerate(pairs)
    ]
    for point in product([1], *[range(p)] * 4):
        values = [sum(map(int.__mul__, c, point)) for c in factors]
        expected = {k: values[i] * values[j] % p for k, (i, j) in enumerate(pairs)}
        found = dict(space.terms(value_at(forms, weighted, point)))
        assert found == {k: c for k, c in expected.items() if c}


def test_a_sum_in_gf3_is_recognised_however_it_is_written():
    logic = TernaryLogic(Summaries())
    a, b = (logic.space.unit(logic.forms.variable()) for _ in range(2))
    (a1, a2), (b1, b2) = logic.spelt(a), logic.spelt(b)
    a0, b0 = logic.xor(logic.either(a1, a2), 1), logic.xor(logic.either(b1, b2), 1)
    is_one = logic.any_of(map(logic.both, (a0, a1, a2), (b1, b0, b2)))
    is_two = logic.any_of(map(logic.both, (a0, a1, a2), (b2, b1, b0)))
    assert logic.digit(is_one, is_two) == logic.space.add(a, b)
    assert logic.digit(is_one, logic.either(is_two, logic.both(a0, b0))) is None


@pytest.mark.parametrize("of", [u8, i8], ids=str)
def test_operators_on_bits_are_those_on_words(of):
    def value(bit):
        if isinstance(bit, Gate):
            if bit not in known:
                known[bit] = known_operation(bit.symbol, u8, 2)(value(bit.a), value(bit.b))
            return known[bit]
        return (bit & point).bit_count() % 2

    logic, rng = CircuitLogic(), Random(0)
    a, b = (Bits(1 << i for i in range(first, first + 8)) for first in (1, 9))
    for _ in range(50):
        x, y, count = rng.randrange(256), rng.randrange(256), rng.randrange(8)
        y = x if count == 0 else y
        point, known = 1 | (x << 1) | (y << 9), {}
        cases = [(s, (a, b), (x, y)) for s in ("^", "&", "|", "+", "-", "==", "!=")]
        cases += [(s, (a,), (x,)) for s in "-~"]
        cases += [(s, (a, count), (x, count)) for s in ("<<", ">>")]
        for symbol, operands, numbers in cases:
            bits = bits_of(logic.operate(symbol, of, *operands), of)
            expected = known_operation(symbol, of, len(numbers))(*map(of.wrap, numbers))
            assert of.wrap(sum(value(bit) << i for i, bit in enumerate(bits))) == expected, symbol
