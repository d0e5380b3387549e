"""Each meaning gives what the CPU gives: in the evaluator, and printed as portable code."""

import re
from functools import cache, partial
from random import Random

import pytest

from opgen.check.toolchains import missing_features
from opgen.errors import InputError
from opgen.low import (
    PORTABLE,
    Word,
    add_carry,
    barrier,
    define,
    let,
    link,
    mul_add,
    sub_borrow,
    u8,
    u32,
    u64,
)
from opgen.low.evaluator import Evaluator
from opgen.low.routines import Primitive
from opgen.low.targets import known_targets
from opgen.low.targets.assembly import assemble
from opgen.low.targets.blocks import block_of
from opgen.low.tree import IMMEDIATE
from opgen.low.types import part_types
from tests.low.harness import TOOLCHAINS, Compiled, run, write_c, write_rust

X86 = known_targets()["x86_64"]
EVERYTHING = X86.path("everything", *X86.features)
EDGES = (0, 1, 8, 15, 16, 17, 31, 32, 63, 64, 0x4E, 0x83, 0xB9, 255)
MEMORY = {
    vector: [X86.instruction(f"{stem}_{verb}u_si{vector.bits}") for verb in ("load", "store")]
    for vector, stem in zip(X86.vectors.values(), ("_mm", "_mm256", "_mm512"), strict=True)
}


def drawn(of, rng):
    """Whole words and single bytes are often extreme, or small enough to be counts."""
    if not isinstance(of, Word):
        return tuple(drawn(part, rng) for part in part_types(of))
    pieces = bytes(rng.choice([0, 0x7F, 0x80, 0xFF, rng.randrange(256)]) for _ in range(8))
    words = [0, -1, rng.randrange(70), rng.getrandbits(64), *2 * [int.from_bytes(pieces)]]
    return of.wrap(rng.choice(words))


def applied(instruction, immediates, *arguments):
    """The words of the instruction's result, for each immediate."""
    types = [p.type for p in instruction.parameters if p.type is not IMMEDIATE]
    operands = [
        let("", MEMORY[of][0](x, 0)) if of in MEMORY else x
        for of, x in zip(types, arguments, strict=True)
    ]
    (vector,) = instruction.results
    if vector not in MEMORY:
        return Primitive(instruction)(*operands)
    words = let("words", u64[vector.lanes.length * len(immediates)]())
    for i, immediate in enumerate(immediates):
        result = Primitive(instruction)(*operands, *immediate)
        MEMORY[vector][1](words, i * vector.lanes.length, result)
    return words


def parts(instruction):
    types = [*instruction.results, *(p.type for p in instruction.parameters)]
    widths = [of.bits for of in types if of in MEMORY]
    return max(widths) // min(widths)


def moved(vector, source, target):
    load, store = MEMORY[vector]
    target = let("target", target)
    store(target, 3, load(source, 1))
    return target


def random_code(rng, mnemonics):
    """Each in a random order, and then the flags, where they still have values."""
    code, flags = ["clear top"], {"CF", "OF"}
    for mnemonic in rng.sample(mnemonics, len(mnemonics)):
        if not flags.issuperset({"CF", "OF"} & set(mnemonic.reads)):
            code.append("clear top")
            flags = {"CF", "OF"}
        places = rng.sample(["w0", "w1", "w2"], 3)[: len(mnemonic.operands)]
        if mnemonic.operands[0] == "count":
            places[0] = f"${rng.randrange(1, 64)}"
        elif mnemonic.operands[0] == "source" and rng.random() < 0.5:
            places[0] = "a[0]"
        code.append(f"{mnemonic.name} {'top' if len(places) == 1 else ', '.join(places)}")
        flags = (flags | {"CF", "OF"} & set(mnemonic.writes)) - set(mnemonic.spoils)
    code += ["adcx a[1], w3"] * ("CF" in flags)
    return [*code, "adox a[1], w4" if "OF" in flags else "add a[1], w4"]


def random_block(seed):
    """With the mnemonics that have no intrinsics too."""
    start = [*(f"mov w[{i}], w{i}" for i in range(5)), "mov a[1], rdx"]
    code = [*start, *random_code(Random(seed), list(X86.assembler.mnemonics.values()))]
    parameters, result = [("w", u64[5]), ("a", u64[2])], "w0 w1 w2 w3 w4 top"
    return block_of(X86.assembler, f"random_{seed}_block", parameters, "\n".join(code), result)


def random_assembly(seed):
    """Odd seeds are printed as assembly, and even ones as intrinsics."""
    mnemonics = [x for x in X86.assembler.mnemonics.values() if x.intrinsic or not x.reads]
    code = random_code(Random(seed), mnemonics)
    table = {
        "code": "\n".join(code),
        "start": {"w": "w", "rdx": "factor"},
        "result": "w0 w1 w2 w3 w4 top",
        "compilers": ["gcc", "clang", "rustc"] if seed % 2 else [],
    }
    parameters = {"w": u64[5], "a": u64[2], "factor": u64}
    return assemble(X86.assembler, f"random_{seed}", parameters, table)


@cache
def instruction_units(immediates, with_random_assembly):
    exports = {}
    for each in X86.instructions.values():
        if not each.pointee:
            kept = [p for p in each.parameters if p.type is not IMMEDIATE]
            values = range(parts(each)) if re.search("extract|insert", each.name) else immediates
            choices = [(x,) for x in values] if len(kept) < len(each.parameters) else [()]
            parameters = {p.name: getattr(p.type, "lanes", p.type) for p in kept}
            exports[each.name] = define("f", parameters, partial(applied, each, choices))
    for vector in MEMORY:
        for of in (u8[72], u32[20], u64[12]):
            parameters = {"source": of, "target": of}
            exports[f"{vector}_{of.element}"] = define("f", parameters, partial(moved, vector))
    sequences = [sequence(n) for sequence in X86.sequences.values() for n in (1, 3, 6, 8)]
    seeds = range(20 * with_random_assembly)
    for each in [*sequences, *map(random_assembly, seeds), *map(random_block, seeds)]:
        parameters = {p.name: p.type for p in each.parameters}
        exports[each.name] = define("f", parameters, Primitive(each))
    for of in (u32, u64):
        operands = dict.fromkeys("abcd", of)
        exports[f"product_{of}"] = define("f", operands, mul_add)
        exports[f"hidden_{of}"] = define("f", {"x": of}, barrier)
        for step in (add_carry, sub_borrow):
            body = partial(lambda step, a, b, c, d: step(a, b, c & 1), step)
            exports[f"{step.__name__}_{of}"] = define("f", operands, body)
    return {EVERYTHING: link({f"try_{name}": f for name, f in exports.items()})}


def with_stand_ins(units):
    """Rust gives a path a module, and so its imports, only beside another path."""
    (unit,) = units.values()
    stand_ins = {
        name: define("g", {p.name: p.type for p in f.parameters}, partial(zeros, f.results))
        for f, name in unit.exports.items()
    }
    return units | {PORTABLE: link(stand_ins)}


def zeros(types, *_):
    return [of() for of in types]


@pytest.mark.parametrize(
    ("toolchain", "lacking", "immediates"),
    [
        ("gcc", (), EDGES),
        ("rust", (), EDGES),
        ("sanitizers", tuple(X86.features), EDGES),
        ("rust", tuple(X86.features), EDGES),
        *(
            pytest.param(*case, marks=pytest.mark.full)
            for case in [
                ("clang", (), tuple(range(256))),
                ("clang", ("avx2", "adx"), EDGES),
                ("gcc", ("avx",), EDGES),
                ("rust", ("avx2", "adx"), EDGES),
                ("rust", ("avx",), EDGES),
            ]
        ),
    ],
)
def test_every_meaning_is_what_the_cpu_does(require, tmp_path, toolchain, lacking, immediates):
    require(TOOLCHAINS[toolchain][0])
    units = with_stand_ins(instruction_units(immediates, not lacking))
    lacking = (*lacking, *missing_features(EVERYTHING))
    with Compiled(units, EVERYTHING, toolchain, tmp_path, lacking=lacking) as program:
        compare(program, Random(toolchain), lambda name: 4 if re.search("clmul|512", name) else 16)


@pytest.mark.full
@pytest.mark.parametrize("toolchain", ["gcc", "rust"])
def test_every_meaning_is_what_bochs_does(require, tmp_path, toolchain):
    """For the many machines that lack AVX-512. Bochs 2.7 drops carries in chains of ADX."""
    require(TOOLCHAINS[toolchain][0], "bochs-bin")
    units = with_stand_ins(instruction_units((*EDGES, 0x96, 0xCA, 0xE8), False))
    with Compiled(units, EVERYTHING, toolchain, tmp_path, in_bochs=True) as program:
        compare(program, Random(toolchain), lambda name: 0 if "mul_chain" in name else 6)


def compare(program, rng, tries):
    evaluator = Evaluator()
    for name, function in program.functions.items():
        for _ in range(tries(name)):
            arguments = [drawn(parameter.type, rng) for parameter in function.parameters]
            assert program.call(name, *arguments) == evaluator.call(function, *arguments), name


@pytest.mark.parametrize("toolchain", ["clang", "g++", "rust"])
def test_every_instruction_is_spelt_and_typed_as_compilers_have_it(require, tmp_path, toolchain):
    """Also on a CPU that cannot run it."""
    require(TOOLCHAINS[toolchain][0])
    units = with_stand_ins(instruction_units((1,), False))
    if toolchain == "rust":
        write_rust(units, tmp_path)
        flags = [*EVERYTHING.rust_flags, "--crate-type=lib", "--emit=metadata", "unit.rs"]
    else:
        write_c(units, tmp_path)
        flags = [*EVERYTHING.c_flags, "-fsyntax-only", "unit.c"]
    run(*TOOLCHAINS[toolchain], *flags, cwd=tmp_path)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("popcnt a[0], w0", "`popcnt a\\[0\\], w0` has no meaning"),
        ("adc a[0], w0", "reads CF where it has no value"),
        ("clear top; add a[0], w0; adox top, w0", "reads OF where it has no value"),
        ("add w0, a[0]", "writes to a parameter"),
    ],
)
def test_assembly_without_a_meaning_is_refused(code, message):
    table = {"code": code, "start": {"w": "a"}, "result": "w0"}
    with pytest.raises(InputError, match=message):
        assemble(X86.assembler, "f", {"a": u64[1]}, table)
