"""The conditions under which a compiler takes each path: the first whose features it may use."""

from collections.abc import Sequence
from itertools import groupby
from typing import TypeAlias

from opgen.backends.layout import indented
from opgen.low import CpuPath

C_CHOICE_HEADING = "/* The compiler's target flags choose the path. */"
_ATTRIBUTE_WIDTH = 70  # rustfmt's default

# A test of Rust's `cfg`, or `all`, `any` or `not` with its operands.
Predicate: TypeAlias = str | tuple[str, Sequence["Predicate"]]


def path_macro(path: CpuPath) -> str:
    return f"PATH_{path.name.upper().replace('-', '_')}"


def c_path_choice(paths: Sequence[CpuPath]) -> str:
    """Defines the macro of one path, with `$` for the prefix."""
    if paths[0].target is None:
        return ""
    lines = [C_CHOICE_HEADING]
    for path in paths:
        definition = f"#define $_{path_macro(path)}"
        if path.target is None:
            lines += ["#else", definition]
            continue
        macros = [path.target.macro, *(feature.macro for feature in path.details)]
        test = " && ".join(f"defined({macro})" for macro in macros)
        keyword = "#if" if path is paths[0] else "#elif"
        lines += [f"{keyword} {test}", definition, c_include([path])]
    return "\n".join([*lines, "#endif"])


def c_include(paths: Sequence[CpuPath]) -> str:
    """The header of these paths' one target."""
    assert paths[0].target
    line = f"#include <{paths[0].target.header}>"
    warnings = dict.fromkeys(x for path in paths for f in path.needed for x in f.false_warnings)
    if not warnings:
        return line
    pragma = "#pragma GCC diagnostic"
    quiet = [
        f"{pragma} push",
        *(f'{pragma} ignored "{x}"' for x in warnings),
        line,
        f"{pragma} pop",
    ]
    # Emulation takes the first `#endif` for the end of the choice.
    test = "#  if defined(__cplusplus) && defined(__GNUC__) && __GNUC__ == 12"
    return "\n".join([test, *quiet, "#  else", line, "#  endif"])


def rust_attributes(paths: Sequence[CpuPath], order: Sequence[CpuPath]) -> list[str]:
    """Those of an item that exists only if the first path of `order` to fit is among `paths`."""
    return _attributes(_taken(paths, order))


def rust_dispatch_attributes(paths: Sequence[CpuPath], order: Sequence[CpuPath]) -> list[str]:
    """Those of an item that these paths need, where the CPU chooses unless the build says not."""
    targets = [path.target for path in paths if path.target]
    if len(targets) < len(paths):
        return []
    machines = [f'target_arch = "{target.architecture}"' for target in dict.fromkeys(targets)]
    by_cpu = ("all", [("not", ["opgen_no_dispatch"]), _joined("any", machines)])
    return _attributes([("any", [by_cpu, _joined("all", _taken(paths, order))])])


def _attributes(conditions: Sequence[Predicate]) -> list[str]:
    return [line for each in conditions for line in _lines(("cfg", [each]), "#[", "]")]


def _taken(paths: Sequence[CpuPath], order: Sequence[CpuPath]) -> list[Predicate]:
    runs = [list(run) for taken, run in groupby(order, key=paths.__contains__) if taken]
    conditions = [_conditions(run, order[: order.index(run[0])]) for run in runs]
    if len(conditions) > 1:
        conditions = [[("any", [_joined("all", each) for each in conditions])]]
    return conditions[0]


def _conditions(run: Sequence[CpuPath], earlier: Sequence[CpuPath]) -> list[Predicate]:
    """One path of the run fits, and no earlier one does."""
    targets = {path.target for path in run}
    rivals = [path for path in earlier if None in targets or path.target in targets]
    conditions = [] if None in targets else [_joined("any", [*map(_guard, _weakest(run))])]
    return conditions + [("not", [_guard(path)]) for path in _weakest(rivals)]


def _weakest(paths: Sequence[CpuPath]) -> list[CpuPath]:
    return [p for p in paths if not any(q is not p and q.runs_wherever(p) for q in paths)]


def _guard(path: CpuPath) -> Predicate:
    assert path.target
    features = (f'target_feature = "{feature}"' for feature in path.rust_features)
    return _joined("all", [f'target_arch = "{path.target.architecture}"', *features])


def _joined(operator: str, operands: Sequence[Predicate]) -> Predicate:
    return operands[0] if len(operands) == 1 else (operator, operands)


def _lines(predicate: Predicate, before: str = "", after: str = "") -> list[str]:
    """As rustfmt lays it out."""
    if isinstance(predicate, str):
        return [before + predicate + after]
    operator, operands = predicate
    before, after = f"{before}{operator}(", f"){after}"
    if len(operands) == 1:
        return _lines(operands[0], before, after)
    parts = [_lines(operand) for operand in operands]
    listed = ", ".join(line for part in parts for line in part)
    if len(listed) <= _ATTRIBUTE_WIDTH:
        return [before + listed + after]
    lines = [line for *most, end in parts[:-1] for line in (*most, f"{end},")] + parts[-1]
    return [before, *indented(lines), after]
