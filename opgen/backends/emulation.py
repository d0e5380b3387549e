"""Makes generated code take one path on a CPU that lacks some of its features.

Each instruction that needs one is replaced by its meaning in portable code. The generated file
holds no meanings: they are printed here, under the names by which the code calls the instructions.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from opgen.backends import c_bodies, rust_bodies
from opgen.backends.blocks import blocks_in
from opgen.backends.c import print_c
from opgen.backends.guards import C_CHOICE_HEADING, path_macro
from opgen.backends.rust import print_rust
from opgen.backends.templating import SOURCE_TEMPLATES, templates
from opgen.low import PORTABLE, Array, CpuPath, link, tree, u8
from opgen.low.targets import Target
from opgen.low.targets.assembly import Assembly
from opgen.low.targets.instructions import Instruction, VectorType

_C_CHOICE = re.compile(rf"{re.escape(C_CHOICE_HEADING)}.*?#endif", re.DOTALL)
_RUST_GUARD = re.compile(r"#\[cfg\([^\]]*target_feature[^\]]*\]")
_RUST_TEST = re.compile(r'target_(?:arch|feature) = "(.*?)"')
_PREFIX = "opgen_meaning"
_OF_A_PATH = r"(?:_[a-z]+)?"  # with `--dispatch`, two targets' sequences get their paths' names


@dataclass(frozen=True)
class Emulation:
    """`lacking` is features of the path's target. A CPU of another architecture lacks all."""

    path: CpuPath
    lacking: Collection[str] = ()

    @property
    def target(self) -> Target:
        assert self.path.target
        return self.path.target

    @property
    def native(self) -> CpuPath:
        """The features that are left: the compiler gets this path's flags."""
        kept = [f for f in self.path.available if self.target.implied([f]).isdisjoint(self.lacking)]
        return replace(self.path, features=tuple(sorted(kept))) if kept else PORTABLE

    def c(self, source: str, prefix: str) -> str:
        replaced = self._replaced(source, f"{prefix}_")
        printed = print_c({PORTABLE: link(_meanings(replaced))}, _PREFIX)
        for each in filter(_has_function, replaced):
            arguments = ", ".join([*c_bodies.output_names(each), *_parameters(each)])
            call = f"{'return ' * tree.returns_directly(each)}emulated_{each.name}({arguments});"
            source = _with_body(source, f"{prefix}_{_pattern(each)}", call)
        choice = f"#define {prefix}_{path_macro(self.path)}\n"
        text = self._render("c", replaced, printed=printed, type_name=c_bodies.type_name)
        return _C_CHOICE.sub(lambda _: choice + text, source, count=1)

    def rust(self, source: str) -> str:
        replaced = self._replaced(source)
        printed = print_rust({PORTABLE: link(_meanings(replaced))})
        for each in filter(_has_function, replaced):
            call = f"super::meanings::emulated_{each.name}({', '.join(_parameters(each))})"
            source = _with_body(source, f"fn {_pattern(each)}", f"unsafe {{ {call} }}")
        holds = {self.target.architecture, *self.path.rust_features}

        def decided(guard: re.Match[str]) -> str:
            return _RUST_TEST.sub(lambda test: "all()" if test[1] in holds else "any()", guard[0])

        source = _RUST_GUARD.sub(decided, source)
        source = source.replace(f"use {self.target.rust_module}::*;", "use super::meanings::*;")
        text = self._render("rs", replaced, printed=printed, type_name=rust_bodies.type_name)
        return f"{source}\n{text}"

    def _replaced(self, source: str, prefix: str = "") -> list[Instruction | Assembly]:
        native = self.native.available
        return [each for each in _used(self.target, source, prefix) if not each.features <= native]

    def _render(self, suffix: str, replaced: list[Instruction | Assembly], **facts: object) -> str:
        native = self.native.available
        # These are called just as their meanings are.
        plain = [each for each in replaced if isinstance(each, Assembly) or len(each.results) > 1]
        template = templates(SOURCE_TEMPLATES).get_template(f"emulation.{suffix}.j2")
        return template.render(
            facts,
            target=self.target,
            is_native=bool(native),
            vectors=[v for v in self.target.vectors.values() if v.feature not in native],
            sequences=plain,
            instructions=[each for each in replaced if each not in plain],
            vector_types=list(self.target.vectors.values()),
            IMMEDIATE=tree.IMMEDIATE,
            prefix=_PREFIX,
        )


def _used(target: Target, source: str, prefix: str) -> Iterator[Instruction | Assembly]:
    yield from (each for each in target.instructions.values() if each.spelling in source)
    if target.assembler and target.assembler.immediates:
        yield from blocks_in(source, target.assembler, prefix)
    for name, sequence in target.sequences.items():
        lengths = re.findall(rf"{name}_(\d+){_OF_A_PATH}\(", source)
        yield from map(sequence, sorted(set(map(int, lengths))))


def _pattern(intrinsic: Instruction | Assembly) -> str:
    return intrinsic.name + _OF_A_PATH * isinstance(intrinsic, Assembly)


def _has_function(intrinsic: Instruction | Assembly) -> bool:
    return not c_bodies.is_spelt_in_place(intrinsic)


def _parameters(intrinsic: tree.Intrinsic) -> list[str]:
    return [parameter.name for parameter in intrinsic.parameters]


def _meanings(intrinsics: list[Instruction | Assembly]) -> dict[str, tree.Function]:
    """Loads and stores see memory as the bytes of one vector."""
    meanings = {}
    for each in intrinsics:
        types = [parameter.type for parameter in each.parameters]
        if types[:1] == [tree.WORD_ARRAY]:
            vector = next(of for of in (*types, *each.results) if isinstance(of, VectorType))
            types[0] = Array(u8, vector.bits // 8)
        meanings[f"of_{each.name}"] = each.meaning(tuple(types))
    return meanings


def _with_body(source: str, name: str, body: str) -> str:
    """The function's definitions, whose braces are laid out as the printers do, get this body."""
    definition = rf"^(( *)(?:[\w()]+ )*{name}\([^{{}};]*(?:; \d+\][^{{}};]*)*\{{$).*?^\2\}}"
    return re.sub(definition, rf"\1 {body} }}", source, flags=re.MULTILINE | re.DOTALL)
