"""The body of the small function that stands for an intrinsic, in each language."""

from collections.abc import Mapping

from opgen.backends import c_bodies, rust_bodies
from opgen.backends.assembly import c_assembly, rust_assembly
from opgen.backends.blocks import c_block, rust_block
from opgen.backends.templating import SOURCE_TEMPLATES, templates
from opgen.low.linker import Definition
from opgen.low.targets import known_targets
from opgen.low.targets.assembly import Assembly
from opgen.low.targets.blocks import Block
from opgen.low.targets.instructions import Instruction
from opgen.low.tree import IMMEDIATE, Intrinsic
from opgen.low.types import Vector
from opgen.low.words import word_type


def c_body(intrinsic: Intrinsic, names: Mapping[Definition, str]) -> list[str]:
    if isinstance(intrinsic, Block):
        return c_block(intrinsic)
    if isinstance(intrinsic, Assembly):
        return c_assembly(intrinsic)
    if isinstance(intrinsic, Instruction):
        return intrinsic.bodies["c"].splitlines()
    return _primitive(intrinsic, "c", c_bodies.type_name(intrinsic.results[0], {}), names)


def rust_body(intrinsic: Intrinsic, names: Mapping[Definition, str]) -> list[str]:
    reasons = ["SAFETY: this is compiled only for CPUs that have these instructions."]
    if isinstance(intrinsic, Assembly):
        reasons.append("They read within the given arrays, and write only to their results.")
        lines = rust_block(intrinsic) if isinstance(intrinsic, Block) else rust_assembly(intrinsic)
        return _justified(lines, reasons)
    if isinstance(intrinsic, Instruction):
        if intrinsic.pointee:
            reasons.append("The slice is as long as a vector, and needs no alignment.")
        return _justified(_rust_instruction(intrinsic), reasons)
    return _primitive(intrinsic, "rs", rust_bodies.type_name(intrinsic.results[0], {}), names)


def _justified(lines: list[str], reasons: list[str]) -> list[str]:
    """With a comment above each `unsafe` block."""
    commented = []
    for line in lines:
        if "unsafe {" in line:
            margin = line.removesuffix(line.lstrip())
            commented += [f"{margin}// {reason}" for reason in reasons]
        commented.append(line)
    return commented


def _rust_instruction(intrinsic: Instruction) -> list[str]:
    if intrinsic.bodies:
        return intrinsic.bodies["rust"].splitlines()
    immediates = [p.name for p in intrinsic.parameters if p.type is IMMEDIATE]
    arguments = [p.name for p in intrinsic.parameters if p.type is not IMMEDIATE]
    lines = []
    if intrinsic.pointee:
        vector = intrinsic.parameters[-1].type if intrinsic.stores else intrinsic.results[0]
        assert isinstance(vector, Vector)
        borrow, pointer = ("&mut ", "as_mut_ptr") if intrinsic.stores else ("&", "as_ptr")
        lines = [f"let words = {borrow}array[index..index + {vector.bits // 8} / size_of::<T>()];"]
        arguments[:2] = [f"words.{pointer}().cast()"]
    generic = f"::<{', '.join(immediates)}>" if immediates else ""
    return [*lines, f"unsafe {{ {intrinsic.spelling}{generic}({', '.join(arguments)}) }}"]


def _primitive(
    intrinsic: Intrinsic, suffix: str, word: str, names: Mapping[Definition, str]
) -> list[str]:
    """One that every path has. Its name is its kind and its type, as in `mul_add_u64`."""
    architectures = [name for name, target in known_targets().items() if target.register_barrier]
    tests = ", ".join(f'target_arch = "{name}"' for name in architectures)
    facts = {"has_register_barrier": tests if len(architectures) == 1 else f"any({tests})"}
    template = templates(SOURCE_TEMPLATES).get_template(f"primitives.{suffix}.j2", globals=facts)
    macro = getattr(template.module, intrinsic.name.rpartition("_")[0])
    needs = [names[each] for each in intrinsic.needs]
    return str(macro(word, word_type(intrinsic.results[0]).bits, *needs)).splitlines()
