"""Turns any text into identifiers that are distinct, and safe in C, C++ and Rust."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from opgen.low import Struct, Unit
from opgen.low.linker import Definition
from opgen.low.tree import Inlining, Table

# Keywords, and names that C's headers define or that Rust's prelude or clippy claim.
_RESERVED = re.compile(
    r"""alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|compl
    |concept|const|consteval|constexpr|constinit|continue|co_await|co_return|co_yield|decltype
    |default|delete|do|double|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline
    |int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected
    |public|register|requires|restrict|return|short|signed|sizeof|static|static_assert|struct|switch
    |template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union
    |unsigned|using|virtual|void|volatile|while|xor|xor_eq|(const|dynamic|reinterpret|static)_cast
    |abstract|as|async|await|become|box|crate|dyn|final|fn|gen|impl|in|let|loop|macro|match|mod|move
    |mut|override|priv|pub|ref|self|Self|super|trait|type|unsafe|unsized|use|where|yield
    |Ok|Err|Some|None|Result|Error|foo|baz|quux|NULL|offsetof|linux|unix|i386|errno|stdin|stdout
    |stderr|(u?int\w*|size|w?char\d*|ptrdiff)_t|[A-Z][A-Z0-9_]*_(MAX|MIN|WIDTH|ENDIAN|SETSIZE|H|BYTES)
    |\w+_(NO)?INLINE|BYTE_ORDER|EXIT_(SUCCESS|FAILURE)|NFDBITS|OPGEN_VALGRIND|NDEBUG
    |W(NOHANG|UNTRACED|STOPPED|EXITED|CONTINUED|NOWAIT)""",
    re.VERBOSE,
)


def _spelt_out(character: str) -> str:
    if character.isascii():
        return "_prime" if character == "'" else character
    words = unicodedata.name(character, "").split()
    if words[:1] == ["GREEK"]:
        return words[-1].capitalize() if character.isupper() else words[-1].lower()
    return "" if unicodedata.combining(character) else "_"


@cache
def identifier(text: str) -> str:
    """The nearest identifier in ASCII, or the empty string if the text suggests none."""
    spelt = "".join(map(_spelt_out, unicodedata.normalize("NFKD", text)))
    name = re.sub(r"[^A-Za-z0-9]+", "_", spelt).strip("_")[:32].rstrip("_")
    return f"t{name}" if name[:1].isdigit() else name


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


class Names:
    """The identifiers in use in one scope."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._next: dict[str, int] = {}

    def nested(self) -> "Names":
        inner = Names(self._taken)
        inner._next = dict(self._next)
        return inner

    def claim(self, text: str) -> str:
        stem = identifier(text)
        number = self._next.get(stem, 0)
        while True:
            name = (f"{stem}_{number}" if number else stem) if stem else f"t{number}"
            number += 1
            if name not in self._taken and not _RESERVED.fullmatch(name):
                break
        self._next[stem] = number
        self._taken.add(name)
        return name


def member_names(struct: Struct) -> dict[str, str]:
    names = Names()
    return {member: names.claim(member) for member in struct.members}


def global_names(unit: Unit, reserved: Iterable[str], snake_types: bool) -> dict[Definition, str]:
    """A name for each definition. An export keeps its own if that is a free identifier."""
    taken = set(reserved)
    found: dict[Definition, str] = {}
    wanted = unit.exports | unit.private_names
    for definition in (*wanted, *(d for d in unit.uses if d not in wanted)):
        name = wanted.get(definition, definition.name)
        if definition not in unit.exports or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            name = identifier(name) or "unnamed"
            name = name.upper() if isinstance(definition, Table) else name
        if isinstance(definition, Struct):
            camel = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
            name = snake_case(name) if snake_types else camel
        is_inline = getattr(definition, "inlining", None) is Inlining.ALWAYS
        if is_inline and name in wanted.values():
            name += "_inline"
        stem, number = name, 1
        # C's prefix makes any name safe; Rust has none.
        while name in taken or (not snake_types and _is_rust_keyword(name)):
            number += 1
            name = f"{stem}{'' if isinstance(definition, Struct) else '_'}{number}"
        taken.add(name)
        found[definition] = name
    return found | {table: found[first] for table, first in unit.twins.items()}


def _is_rust_keyword(name: str) -> bool:
    keywords = """abstract as async await become box break const continue crate do dyn else enum
        extern false final fn for gen if impl in let loop macro match mod move mut override priv pub
        ref return self Self static struct super trait true try type typeof unsafe unsized use
        virtual where while yield Ok Err Some None Result Error"""
    return name in keywords.split()
