"""What the shell offers for a value. Each list is loaded only when it is asked for."""

from glob import escape, glob


def languages() -> list[str]:
    from opgen.codegen.request import LANGUAGES

    return list(LANGUAGES)


def features() -> list[str]:
    from opgen.codegen.features.registry import FEATURES

    return list(FEATURES)


def formats() -> list[str]:
    from opgen.library.formats import FORMATS

    return list(FORMATS)


def curves(incomplete: str) -> list[str]:
    from opgen.library.curves import SUFFIXES, curve_names

    return curve_names() + _files(incomplete, *SUFFIXES)


def plans(incomplete: str) -> list[str]:
    from opgen.library.plans import plan_names

    return plan_names() + _files(incomplete, ".op")


def formulas() -> list[str]:
    from opgen.library import library

    return library().formula_names()


def algorithms() -> list[str]:
    from opgen.codegen.algorithms import registry

    return list(registry.algorithms())


def presets() -> list[str]:
    from opgen.ir.cost import PRESETS

    return list(PRESETS)


def techniques() -> list[str]:
    from opgen.search.options import TECHNIQUES

    return list(TECHNIQUES)


def _files(incomplete: str, *suffixes: str) -> list[str]:
    """A shell offers files by itself only when no name matches."""
    return sorted(path for path in glob(f"{escape(incomplete)}*") if path.endswith(suffixes))
