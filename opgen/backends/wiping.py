"""`--wipe`: each public function clears the stack that it used, before it returns.

Neither language says which stack that is. So a wrapper runs the function in a frame of its own, and
then calls one whose only variable is an array of zeros, long enough to cover the same place.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from opgen.backends import c_bodies, rust_bodies
from opgen.backends.layout import WIDTH, filled
from opgen.backends.names import Names
from opgen.backends.stack import stack_bound
from opgen.backends.templating import SOURCE_TEMPLATES, templates
from opgen.low import Unit, tree
from opgen.low.linker import Definition
from opgen.low.tree import Function, Inlining


@dataclass(frozen=True, eq=False, kw_only=True)
class Wiped(Function):
    """It means the same as `inner`, which calls within the file use, and which does not wipe."""

    inner: Function


def with_wiping(unit: Unit) -> Unit:
    """Every function that a host can call is replaced by its wrapper."""
    members = [x for roles in unit.associated.values() for x in roles.values()]
    wrappers = {x: _wrapper(x) for x in (*unit.exports, *members) if isinstance(x, Function)}

    def wrapped(definition: Any) -> Any:
        return wrappers.get(definition, definition)

    private_names = {wrapped(x): name for x, name in unit.private_names.items()}
    names = unit.exports | unit.private_names
    return replace(
        unit,
        uses=unit.uses | {wrapper: [inner] for inner, wrapper in wrappers.items()},
        exports={wrapped(x): name for x, name in unit.exports.items()},
        operators=[(symbol, wrapped(function)) for symbol, function in unit.operators],
        associated={
            owner: {role: wrapped(x) for role, x in roles.items()}
            for owner, roles in unit.associated.items()
        },
        private_names=private_names | {x: f"{names[x]}_unwiped" for x in wrappers},
    )


def _wrapper(inner: Function) -> Wiped:
    same = {field.name: getattr(inner, field.name) for field in fields(Function)}
    body = (tree.Return((tree.call(inner, inner.parameters),)),)
    return replace(Wiped(**same, inner=inner), body=body, inlining=Inlining.FREE)


def support(units: Iterable[Unit], suffix: str) -> str:
    """What the wrappers of a `c` or `rs` file share, if it has any. In C, `$` is the prefix."""
    has_wrappers = any(isinstance(x, Wiped) for unit in units for x in unit.exports)
    return str(_macro(suffix, "support")()).strip() if has_wrappers else ""


def c_wrapper(
    function: Wiped, names: Mapping[Definition, str], prefix: str, storage: str
) -> list[str]:
    arguments = c_bodies.arguments_of(function, names)
    scope, stem = Names(arguments), names[function].removeprefix(f"{prefix}_")
    sizes = stack_bound(function.inner)

    def head(storage: str, name: str) -> str:
        return c_bodies.signature(function, storage, {**names, function: name})

    call = scope.claim("call")
    text = _macro("c", "wrapper")(
        stem=stem,
        inner=names[function.inner],
        public_head=head(storage, names[function]),
        below_head=head(f"{prefix}_BELOW ", f"{prefix}_BELOW_{stem}"),
        pointer=head("", f"(*volatile {call})"),
        result="int" if function.fallible else head("", "").split()[0],
        arguments="\n        ".join(filled(arguments, WIDTH // 2)).removesuffix(","),
        sizes=f"{sizes.optimised}, {sizes.unoptimised}",
        call=call,
        **{name: scope.claim(name) for name in ("gap", "held", "wipe", "status")},
    )
    return str(text).replace("$", prefix).strip().splitlines()


def rust_wrapper(
    function: Wiped, names: Mapping[Definition, str], visibility: str, room: int
) -> list[str]:
    opening, sizes = f"{visibility}fn {names[function]}", stack_bound(function.inner)
    head, arguments = rust_bodies.forwarding(function, opening, names, room)
    return [
        "#[rustfmt::skip]",
        *head,
        f"    wipe::after::<{{ wipe::words({sizes.optimised}, {sizes.rust_debug}) }}, _>(|| {{",
        f"        {names[function.inner]}({', '.join(arguments)})",
        "    })",
        "}",
    ]


def _macro(suffix: str, name: str) -> Any:
    return getattr(templates(SOURCE_TEMPLATES).get_template(f"wipe.{suffix}.j2").module, name)
