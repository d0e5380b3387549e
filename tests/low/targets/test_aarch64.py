"""Each meaning of AArch64 gives what QEMU gives."""

from functools import cache, partial
from random import Random

import pytest

from opgen.kernels.prime.aarch64 import CHAINS
from opgen.low import define, let, link, u64
from opgen.low.evaluator import Evaluator
from opgen.low.routines import Primitive
from opgen.low.targets import known_targets
from opgen.low.tree import IMMEDIATE
from tests.check.machines import full
from tests.low.harness import AARCH64, CROSS, Compiled, require_rust_target
from tests.low.targets.test_meanings import drawn, with_stand_ins

ARM = known_targets()["aarch64"]
EVERYTHING = ARM.path("everything", *ARM.features)
load, store = ARM.instruction("vld1q_u64"), ARM.instruction("vst1q_u64")
as_bytes, as_words = (ARM.instruction(f"vreinterpretq_{x}") for x in ("u8_u64", "u64_u8"))
v128, bytes128 = ARM.vectors["v128"], ARM.vectors["bytes128"]


def applied(instruction, *arguments):
    """The words of the result, for every immediate that it takes."""
    types = [p.type for p in instruction.parameters if p.type is not IMMEDIATE]
    views = {v128: lambda x: load(x, 0), bytes128: lambda x: as_bytes(load(x, 0))}
    operands = [let("", views.get(of, u64)(x)) for of, x in zip(types, arguments, strict=True)]
    has_immediate = len(types) < len(instruction.parameters)
    choices = [(x,) for x in instruction.immediates] if has_immediate else [()]
    words = let("words", u64[2 * len(choices)]())
    for i, immediate in enumerate(choices):
        result = Primitive(instruction)(*operands, *immediate)
        store(words, 2 * i, as_words(result) if result.type is bytes128 else result)
    return words


@cache
def units():
    exports = {}
    for each in (each for each in ARM.instructions.values() if not each.pointee):
        kept = {p.name: getattr(p.type, "lanes", p.type) for p in each.parameters}
        kept.pop("IMMEDIATE", None)
        exports[each.name] = define("f", kept, partial(applied, each))
    for name, chain in CHAINS.items():
        for n in (1, 2, 8, 9, 17):
            parameters = {"a": u64[n], "b": u64[n]} | ({"factor": u64} if "mul" in name else {})
            exports[f"{name}_of_{n}"] = define("f", parameters, partial(chain, n))
    return with_stand_ins({EVERYTHING: link({f"try_{name}": f for name, f in exports.items()})})


@pytest.mark.parametrize(
    "toolchain",
    ["aarch64-gcc-debug", full("aarch64-rust"), full("aarch64-gcc"), full("aarch64-clang")],
)
def test_every_meaning_is_what_qemu_does(require, tmp_path, toolchain):
    require(CROSS[toolchain][0], "aarch64-linux-gnu-gcc", "qemu-aarch64")
    if "rust" in toolchain:
        require_rust_target(AARCH64)
    rng, evaluator = Random(toolchain), Evaluator()
    with Compiled(units(), EVERYTHING, toolchain, tmp_path) as program:
        for name, function in program.functions.items():
            for _ in range(12):
                arguments = [drawn(parameter.type, rng) for parameter in function.parameters]
                assert program.call(name, *arguments) == evaluator.call(function, *arguments), name


@pytest.mark.parametrize("n", [1, 8, 9, 10, 15, 16, 33])
def test_chains_that_are_cut_still_carry_through_every_word(n):
    functions = {name: f for f, name in chains(n).exports.items()}
    most, one = (2**64 - 1,) * n, (1,) + (0,) * (n - 1)
    assert Evaluator().call(functions["add_chain"], most, one) == (0,) * n
    assert Evaluator().call(functions["sub_chain"], (0,) * n, one) == most
    assert Evaluator().call(functions["mul_chain"], most, most, 2**64 - 1) == (0, *most)


def chains(n):
    def function(name):
        parameters = {"a": u64[n], "b": u64[n]} | ({"factor": u64} if "mul" in name else {})
        return define("f", parameters, partial(CHAINS[name], n))

    return link({name: function(name) for name in CHAINS})
