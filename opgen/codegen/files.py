"""Lays the printed code out in files, under a comment that says what they are."""

import re
from collections.abc import Iterable, Iterator, Sequence

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import Curve
from opgen.algebra.encoding import has_compression
from opgen.algebra.field import Field
from opgen.backends import Printed
from opgen.backends.templating import SOURCE_TEMPLATES, templates
from opgen.codegen.algorithms.shapes import edwards_length, is_edwards
from opgen.codegen.evidence import Evidence
from opgen.codegen.interface import Multiplication
from opgen.codegen.manifest import Manifest
from opgen.codegen.prime_traits import field_traits
from opgen.codegen.request import FieldRequest, Request
from opgen.ir.notation import format_equation
from opgen.low import Failure
from opgen.version import VERSION

_SUFFIXES = {"c": ("h", "c"), "rust": ("rs",)}
_COMMENT_MARKS = re.compile(
    r"^[ \t]*(?:/\*+|//+|\*+(?!/)|#+)[ \t]?|[ \t]*\*+/[ \t]*$", re.MULTILINE
)


def constants_of(
    curve: Curve | BareField, functions: Iterable[str] = ()
) -> dict[str, tuple[int, str]]:
    """The public lengths, each with what it measures."""
    length = curve.field.byte_length
    lengths = {"FIELD_BYTES": (length, "a field element")}
    if isinstance(curve, BareField):
        return lengths
    lengths |= {
        "SCALAR_BYTES": ((curve.order.bit_length() + 7) // 8, "a scalar"),
        "POINT_BYTES": (1 + len(curve.generator) * length, "a point"),
    }
    if has_compression(curve):
        lengths["COMPRESSED_BYTES"] = (1 + length, "a compressed point")
    elif any("compress" in name for name in functions) and is_edwards(curve):
        lengths["COMPRESSED_BYTES"] = (edwards_length(curve), "a compressed point")
    return lengths


def lay_out(
    request: Request | FieldRequest,
    printed: Printed,
    manifest: Manifest,
    multiplications: Sequence[Multiplication],
    evidence: Evidence,
) -> dict[str, str]:
    curve, prefix = request.curve, request.name
    present = [m for m in multiplications if m.function in manifest.functions]
    facts = notice_facts(request) | {
        "language": request.lang,
        "wipe": request.wipe,
        "multiplications": present,
        "lengths": constants_of(curve, manifest.functions),
        "evidence": evidence,
        "printed": printed,
        "failures": list(Failure),
        "manifest": manifest,
        "ff": field_traits(manifest),
    }
    environment = templates(SOURCE_TEMPLATES)
    files = {}
    for suffix in _SUFFIXES[request.lang]:
        appendix = [m.built.appendix[suffix] for m in present if suffix in m.built.appendix]
        parts = [text.strip().replace("$", prefix) for text in dict.fromkeys(appendix)]
        template = environment.get_template(f"curve.{suffix}.j2")
        files[f"{prefix}.{suffix}"] = template.render(facts, appendix=parts)
    return files


def notice_facts(request: Request | FieldRequest) -> dict[str, object]:
    """What a file in any language says at its top."""
    curve = request.curve
    return {
        "version": VERSION,
        "prefix": request.name,
        "licence": licence_text(request.header),
        "command": _one_line(request.command or request.command_line()),
        "curve": curve if isinstance(curve, Curve) else None,
        "name": _one_line(curve.name),
        "parameters": list(_parameters(curve)),
    }


def _one_line(text: str) -> str:
    return " ".join(text.split())


def licence_text(header: str) -> str:
    """The host's header, whether or not it was already a comment."""
    text = header.strip()
    return _COMMENT_MARKS.sub("", text).strip("\n") if text.startswith(("/*", "//", "#")) else text


def _parameters(curve: Curve | BareField) -> Iterator[str]:
    if isinstance(curve, BareField):
        yield _field_text(curve.field)
        return
    yield ", ".join(map(format_equation, curve.model.equations))
    yield f"over {_field_text(curve.field)}"
    yield from (f"{name} = {int(value):#x}" for name, value in curve.parameters.items())
    yield f"n = {curve.order:#x}, cofactor {curve.cofactor}"


def _field_text(field: Field) -> str:
    if field.modulus:
        powers = ((c, {0: "", 1: "t"}.get(e, f"t^{e}")) for e, c in field.modulus)
        terms = (power if c == 1 and power else f"{c}{power}" for c, power in powers)
        return f"GF({field.p}^{field.m}) = GF({field.p})[t]/({' + '.join(terms)})"
    return f"GF(p), p = {field.p:#x}"
