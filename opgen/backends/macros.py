"""Keeps the macros of system headers away from the names of variables and members in C.

A formula's author may call a value `I` or `B0`, as <complex.h> and <termios.h> call macros. Such a
name stays, and any macro of that name is set aside while the compiler reads the generated text.
"""

import re
from collections.abc import Iterable

# Macros start with a capital, but for these, which C libraries and Windows define.
_LOWER_CASE_MACROS = re.compile(
    r"""(st|si|sa|sigev|sched|sin6?|s6|h|d|ifa|ifr|ifc|ut|msg|shm|th|ip6?|icmp6?|stat|math|p)_[a-z]\w*
    |complex|imaginary|noreturn|basename|environ|sun|mips|near|far|small|hyper|interface|pascal
    |cdecl|pixel|vector""",
    re.VERBOSE,
)
# The short names of formulas, such as X3, ZZZ, Z1Z1 and AA, less those that some header has.
_HARMLESS = re.compile(
    r"""(?!(I|[BR]\d+|(BS|CR|CS|FF|NL|VT)\d+)$)
    ([A-Z]\d*|([T-Z]\d*)+|(?P<letter>[A-Z])(?P=letter)+)(_\d+)?""",
    re.VERBOSE,
)


def may_be_macro(name: str) -> bool:
    if name[0].islower():
        return bool(_LOWER_CASE_MACROS.fullmatch(name))
    return not _HARMLESS.fullmatch(name)


def shielded(text: str, names: Iterable[str]) -> str:
    """The text, in which these are the names of variables and members."""
    exposed = sorted(filter(may_be_macro, set(names)))
    if not exposed:
        return text
    before = ["/* A system header may have made these names macros. */"]
    before += [f'#pragma push_macro("{name}")\n#undef {name}' for name in exposed]
    after = [f'#pragma pop_macro("{name}")' for name in exposed]
    return "\n\n".join(["\n".join(before), text, "\n".join(after)])
