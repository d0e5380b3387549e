"""Checks any family's compiled kernels against the reference arithmetic and the outside vectors."""

import json
import random
from functools import cache
from pathlib import Path

import pytest

from opgen.algebra.fields import finite_field
from opgen.check.toolchains import missing_features
from opgen.kernels.runtime import FieldOptions, runtime_for
from opgen.low import Failure, link, load
from tests.low.harness import Compiled, Failed

KERNELS = """add sub neg mul square cube inverse sqrt cbrt trace half_trace third_trace is_zero
    equal select cswap parity from_bytes to_bytes"""
WRAPPERS = "frobenius_up frobenius_down frobenius_far multiples sum_of_products in_lanes"


def field_vectors(reference, curve):
    """The field of a curve of the reference folder, and its `field_ops`."""
    data = json.loads((reference / "vectors" / f"{curve}.json").read_text())
    spec = data["field"]
    terms = spec.get("modulus") or ()
    modulus = [[e, int(c, 0) if isinstance(c, str) else c] for e, c in terms] or None
    return finite_field(int(spec["p"], 0), spec["m"], modulus), data["field_ops"]


@cache
def field_units(field, options=None):
    """Every kernel of the contract, linked for every path."""
    runtime = runtime_for(field, options or FieldOptions())
    units = {}
    for path in runtime.paths:
        kernels = runtime.kernels(path)
        wrappers = load(Path(__file__).with_name("kernels.low"), F=kernels, Element=kernels.Element)
        exports = {f"fe_{name}": getattr(kernels, name) for name in KERNELS.split()}
        exports |= {f"fe_{name}": getattr(wrappers, name) for name in WRAPPERS.split()}
        units[path] = link({name: f for name, f in exports.items() if f is not None})
    return units


class CompiledField(Compiled):
    def __init__(self, field, path_name, toolchain, folder, options=None, flags=()):
        self.field = field
        units = field_units(field, options)
        path = next(path for path in units if path.name == path_name)
        super().__init__(units, path, toolchain, folder, flags, missing_features(path))

    def decode(self, n):
        return self.call("fe_from_bytes", n.to_bytes(self.field.byte_length, "big"))

    def encode(self, raw):
        return self.field(int.from_bytes(bytes(self.call("fe_to_bytes", raw)), "big"))

    def apply(self, name, *operands):
        """A kernel on reference elements and bits, under every aliasing."""
        raw = [x if isinstance(x, int) else self.decode(int(x)) for x in operands]
        result = self.call_aliased(f"fe_{name}", *raw)
        if len(self.functions[f"fe_{name}"].results) > 1:
            return tuple(map(self.encode, result))
        return result if isinstance(result, int) else self.encode(result)

    def check_vectors(self, vectors):
        field = self.field
        names = {"sqr": "square", "inv": "inverse", "frobenius": "frobenius_up", "trace": "trace"}
        for vector in vectors:
            a, b = (field(int(vector[key], 0)) for key in "ab")
            for key in ("add", "sub", "mul"):
                assert int(self.apply(key, a, b)) == int(vector[key], 0), key
            for key, name in {**names, "root": "frobenius_down"}.items():
                if key in vector:
                    assert int(self.apply(name, a)) == int(vector[key] or "0", 0), key

    def check_against_reference(self, count=4):
        field, rng = self.field, random.Random(1)
        edges = [field.zero, field.one, field(field.size - 1), field(field.size // field.p)]
        samples = [*edges, *(field.random(rng) for _ in range(count))]
        for a, b in zip(samples, samples[1:] + samples[-1:], strict=True):
            self._check_pair(a, b)
            self._check_single(a)
        self._check_pair(edges[2], edges[2])
        self._check_chain(samples[-1], samples[-2])
        for n in (field.size, 256**field.byte_length - 1):
            if field.size <= n < 256**field.byte_length:
                with pytest.raises(Failed) as failed:
                    self.decode(n)
                assert failed.value.args == (Failure.NotCanonical,)

    def _check_pair(self, a, b):
        assert self.apply("add", a, b) == a + b
        assert self.apply("sub", a, b) == a - b
        assert self.apply("mul", a, b) == a * b
        assert self.apply("equal", a, b) == (a == b)
        assert self.apply("sum_of_products", a, b) == a * b + a * a - b * b
        for bit in (0, 1):
            order = slice(None, None, 1 - 2 * bit)
            assert self.apply("select", bit, a, b) == (b, a)[bit]
            assert self.apply("cswap", bit, a, b) == (a, b)[order]
            assert self.apply("in_lanes", bit, a, b) == (a * b + a * a, a * b + b * b)[order]

    def _check_single(self, a):
        field = self.field
        last = field(field.size - 1)
        assert self.apply("neg", a) == -a
        assert self.apply("square", a) == a * a
        assert self.apply("cube", a) == a * a * a
        assert self.apply("inverse", a) == (a if a == 0 else 1 / a)
        assert self.apply("sqrt", a * a) in (a, -a)
        assert self.apply("is_zero", a) == (a == 0)
        assert self.apply("multiples", a) == 3 * a + 8 * a**2 - 5 * a**5 + 1001 * a**77 + a * last
        for name, k in (("up", 1), ("down", -1), ("far", field.m // 2 + 1)):
            assert self.apply(f"frobenius_{name}", a) == field.frobenius(a, k), name
        for name in ("cbrt", "trace", "half_trace", "third_trace"):
            if f"fe_{name}" in self.functions:
                assert self.apply(name, a) == getattr(field, name)(a), name
        if field.p == 2 or field.m == 1:
            assert self.apply("parity", a) == int(a) & 1

    def _check_chain(self, a, b):
        """Results go on as they are, since they need not be reduced as far as decoded elements."""
        field = self.field
        x, y = self.decode(int(a)), self.decode(int(b))
        for _ in range(6):
            x, y = self.call("fe_mul", x, y), self.call("fe_sub", self.call("fe_square", y), x)
            a, b = a * b, b * b - a
            assert self.call("fe_equal", x, self.decode(int(a))) == 1
            assert self.call("fe_parity", x) == self.apply("parity", a)
            assert self.encode(self.call("fe_sqrt", self.call("fe_square", x))) in (a, -a)
            assert self.encode(self.call("fe_trace", y)) == field.trace(b)
        for name in ("inverse", "half_trace", "frobenius_far"):
            if f"fe_{name}" in self.functions:
                assert self.encode(self.call(f"fe_{name}", y)) == self.apply(name, b), name
