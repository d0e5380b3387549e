"""Works out the widths, the reduction networks and the ROM's lines for the templates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader

from opgen.backends.names import identifier
from opgen.backends.templating import SOURCE_TEMPLATES, templates
from opgen.backends.verilog.names import comment
from opgen.ir.microcode import FINISHED, Control, Microcode, Recoding, Source, label_of

Modulus = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Ports:
    """The widths of the top module's ports, in bits. There is no `scalar` if its width is 0."""

    operation: int
    scalar: int
    address: int
    data: int
    coefficient: int


@dataclass(frozen=True)
class Reduction:
    """From `length` coefficients to m: by `folds` with the modulus's terms, or else by `rows`."""

    length: int
    folds: int
    terms: Modulus  # t^m is their sum
    rows: Sequence[int]  # t^m, t^(m + 1), ..., reduced


def _bits(largest: int) -> int:
    return max(largest.bit_length(), 1)


def _operand_count(code: Microcode) -> int:
    return max(len(each) for task in code.tasks for each in (task.operands, task.results))


def ports_of(code: Microcode, scalar_bits: int) -> Ports:
    coefficient, address = code.machine.p - 1, _bits(code.registers - 1)
    data = coefficient * code.machine.m
    return Ports(_bits(len(code.tasks) - 1), scalar_bits, address, data, coefficient)


def _packed(encoding: int, coefficient_bits: int) -> int:
    """From sum(c_i * p^i) to the coefficients side by side."""
    packed = shift = 0
    while encoding:
        encoding, c = divmod(encoding, coefficient_bits + 1)
        packed, shift = packed | c << shift, shift + coefficient_bits
    return packed


def _reduction(p: int, modulus: Modulus, length: int) -> Reduction:
    (m, _), *lower = modulus
    terms = [(e, -c % p) for e, c in lower]
    folds = -(-(length - m) // (m - terms[0][0]))
    if folds * len(terms) <= max(length - m, len(terms)):
        return Reduction(length, folds, terms, ())
    rows, power = [], [0] * (m - 1) + [1]
    for _ in range(length - m):
        *power, top = 0, *power
        for e, c in terms:
            power[e] = (power[e] + top * c) % p
        rows.append(sum(c << i * (p - 1) for i, c in enumerate(power)))
    return Reduction(length, 0, terms, rows)


def _environment(ports: Ports) -> Environment:
    folders = (Path(__file__).parent, SOURCE_TEMPLATES)
    loader = ChoiceLoader([FileSystemLoader(folder) for folder in folders])
    environment = templates(folders[0]).overlay(loader=loader, cache_size=0)
    environment.filters = environment.filters | {
        "comment": comment,
        "bits": _bits,
        "element": lambda x: f"{ports.data}'h{_packed(int(x), ports.coefficient):x}",
    }
    return environment


def print_verilog(
    code: Microcode,
    modulus: Modulus,
    ports: Ports,
    recodings: Mapping[int, Recoding],
    facts: Mapping[str, object],
) -> tuple[str, str]:
    """The design, and the notice at its top. `recodings` has the task that runs atomic tables."""
    machine, environment = code.machine, _environment(ports)
    p, m = machine.p, machine.m
    widths = {
        "control": _bits(len(Control) - 1),
        "argument": _bits(
            max(len(code.instructions) - 1, *(x.argument for x in code.instructions))
        ),
        "pause": _bits(max(x.pause for x in code.instructions)),
        "launch": _bits(machine.multipliers),
        "source": _bits(Source.PRODUCT.value + machine.multipliers - 1),
        "target": ports.address,
        "sign_a": ports.coefficient,
        "a": ports.address,
        "sign_b": ports.coefficient,
        "b": ports.address,
    }
    notice = environment.get_template("notice.v.j2").render(facts)
    design = environment.get_template("design.v.j2").render(
        facts,
        notice=notice,
        code=code,
        machine=machine,
        ports=ports,
        widths=widths,
        operands=_operand_count(code),
        rom=list(_rom_lines(code, widths)),
        after_step=_reduction(p, modulus, m + machine.digit),
        after_frobenius=_reduction(p, modulus, p * (m - 1) + 1),
        recodings=recodings,
        Control=Control,
        Source=Source,
        FINISHED=FINISHED,
    )
    return design, notice


def print_testbench(prefix: str, ports: Ports, runs: Sequence[Any], notice: str) -> str:
    """`runs` has each operation's entry of the manifest, with its cases."""
    template = _environment(ports).get_template("testbench.v.j2")
    return template.render(prefix=prefix, ports=ports, runs=runs, notice=notice)


def _rom_lines(code: Microcode, widths: Mapping[str, int]) -> Iterator[str]:
    headings = {}
    for n, task in enumerate(code.tasks):
        for stage, segment in code.stages(n):
            times = f"{stage.repeats} times " * (stage.repeats > 1)
            text = f"Operation {task.name}, {stage.title}: {times}{segment.cycles} cycles."
            headings[segment.address] = comment(text).split("\n")
    for address, x in enumerate(code.instructions):
        yield from headings.get(address, ())
        is_product = x.source is Source.PRODUCT
        fields = {
            "control": x.control.name,
            "argument": x.argument,
            "pause": x.pause,
            "launch": 0 if x.start is None else x.start + 1,
            "source": f"PRODUCT_{x.unit}" if is_product else x.source.name,
            "target": x.target,
            "sign_a": x.signs[0],
            "a": x.a or 0,
            "sign_b": x.signs[1],
            "b": x.b or 0,
        }
        parts = (v if isinstance(v, str) else f"{widths[key]}'d{v}" for key, v in fields.items())
        remark = x.describe(code.machine.p)
        remark += f"  ({identifier(label_of(x.name))})" if x.name else ""
        yield f"rom[{address}] = {{{', '.join(parts)}}};" + (f"  // {remark}" if remark else "")
