"""The rows of the search benchmark: where each starts, and what it must reach."""

import csv
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from opgen.dsl.bare import BareClaim
from opgen.errors import InputError
from opgen.ir.cost import Cost, CostModel, cost_as_written, cost_of, parse_counts
from opgen.ir.formula import Formula
from opgen.library import library, parse
from opgen.library.inputs import load_claims, load_formula, load_formulas
from opgen.search.fusion import compose

# For each group: the seconds that a row may take, the weights, and the rows that must succeed,
# or None for all.
GROUPS = {
    "derive": (60, "efd", 85),
    "derive-ternary": (60, "efd", 18),
    "gaps": (60, "S=0.67,D=0.05,A=0.02", 2),
    "finds-kept": (60, "efd", None),
    "coordinates": (60, "thesis", 1),
    "record": (10, "D=0.05,A=0.01,N=0.01", 7),
    "past": (60, "efd", 5),
    "reach": (60, "efd", 79),
    "beat": (60, "efd", 52),
    "beat-half-d": (3, "D=0.5,A=0.05", 0),
    "beat-full-d": (3, "D=1,A=0.05", 0),
}

_JACOBIAN, _EDWARDS = "g1p/shortw/jacobian", "g1p/edwards/projective"
# Each start, with the EFD's record.
_RECORDS = {
    f"{_JACOBIAN}/doubling/dbl-1998-cmo": f"{_JACOBIAN}/doubling/dbl-2007-bl",
    f"{_JACOBIAN}-3/doubling/dbl-1998-cmo": f"{_JACOBIAN}-3/doubling/dbl-2001-b",
    f"{_JACOBIAN}/addition/add-1998-cmo": f"{_JACOBIAN}/addition/add-2007-bl",
    f"{_JACOBIAN}/addition/madd-2004-hmv": f"{_JACOBIAN}/addition/madd-2007-bl",
    f"{_JACOBIAN}/tripling/tpl-2005-dim": f"{_JACOBIAN}/tripling/tpl-2007-bl",
    "edwards/projective/double-textbook": f"{_EDWARDS}/doubling/dbl-2007-bl",
    "edwards/projective/add-textbook": f"{_EDWARDS}/addition/add-2007-bl",
}
_SPARE_ADDITIONS = 2
# Each start, with its target. Names joined by a comma are done in turn. Cubes cost 0.05 each.
_PAST_THE_PAPERS = {
    "g1p/twistedhessian/projective/doubling/dbl-2009-bkl": 7.4,  # 5M + 3S
    "shortw/jacobian/double,shortw/jacobian/triple": 19.4,  # 9M + 13S
    "binary/jacobian/triple,binary/jacobian/double": 19.2,  # 17M + 11S
    "supersingular/projective/one-plus-mu-tau-textbook": 8.5,  # 8 products
    "gf3-6/mul-sparse-textbook": 13.5,  # 13 products
}
_LEAST_WIN = 0.001
# The costs of a mixed addition, a doubling and a tripling, in Table 2 of Negre and Robert and in
# Avanzi and Heuberger. The latter give no Jacobian or projective doubling and no projective mixed
# addition, so those are the library's. Both count a square as a product.
_TERNARY = {
    "ternary/jacobian": ("7M + 3S + 2C", "5M + 2S + 3C", "3M + 2S + 5C"),
    "ternary/ml": ("8M + 2C", "5M + 3S + 3C", "6M + 6C"),
    "ternary/scaled": ("8M + 1C", "3M + 2C", "4M + 4C"),
    "supersingular/jacobian": ("8M + 3C", "6M + 2C", "1M + 6C"),
    "supersingular/modified": ("7M + 3C", "6M + 4C", "8C"),
    "supersingular/projective": ("9M + 2C", "5M + 2C", "6C"),
}
_TERNARY_CLAIMS = {
    "mixed-add": "P3 = P1 + P2\n    assume Z2 = 1",
    "double": "P3 = 2*P1",
    "triple": "P3 = 3*P1",
}
# Karatsuba's product, and Montgomery's trick.
_GAPS = {"cubic-product.op": "6M + 2D + 15A", "two-inversions.op": "1I + 7M + 2S + 12A"}
_FAULTS = (*_GAPS, "ladder-state.op:hamburg", "ladder-state.op:expanded", "theta-codomain.op")


@dataclass(frozen=True)
class Row:
    group: str
    start: str
    target: Callable[[CostModel], float]
    accepts: Callable[[Cost], bool] = lambda _: True
    claim: Callable[[], Formula] | None = None  # if given, the search sees this and no start


def _efd() -> Path:
    folder = Path(os.environ.get("OPGEN_REFERENCE", ""), "efd")
    if not (folder / "search-targets.tsv").is_file():
        raise InputError("the EFD was not found", "set OPGEN_REFERENCE to the reference folder")
    return folder


def place(name: str) -> str | Path:
    if name in _FAULTS:
        return _efd().parent / "faults" / "search" / name
    return _efd() / name.replace("/", "/data/", 1) if name.startswith("g1") else name


def load(start: str) -> Formula:
    formulas = [load_formula(place(name)) for name in start.split(",")]
    return compose(formulas) if len(formulas) > 1 else formulas[0]


def _additions(cost: Cost) -> int:
    return cost["A"] + cost["K"] + cost["N"]


def _record_row(start: str, record: Cost) -> Row:
    def accepts(cost: Cost) -> bool:
        is_as_lean = _additions(cost) <= _additions(record) + _SPARE_ADDITIONS
        is_as_cheap = 5 * cost["M"] + 4 * cost["S"] <= 5 * record["M"] + 4 * record["S"]
        return is_as_cheap and is_as_lean and cost["D"] <= record["D"]

    return Row("record", start, lambda m: m.price(record) + _SPARE_ADDITIONS * m["A"], accepts)


def _under_the_efd(start: str, model: CostModel) -> float:
    """Just under the cheapest entry that assumes the same of its inputs, at these weights."""
    conditions = set(load(start).conditions)
    entries = load_formulas([Path(place(start)).parent])
    prices = [model.price(cost_of(x)) for x in entries if set(x.conditions) == conditions]
    return min(prices) - _LEAST_WIN


def _fixed(price: float, _: CostModel) -> float:
    return price


def _counted(counts: str, model: CostModel) -> float:
    return model.price(Cost(tuple(parse_counts(counts).items())))


def _efd_claim(name: str) -> Formula:
    (claim,) = load_claims(place(name))
    return claim


def _ternary_claim(system: str, operation: str) -> Formula:
    model, coordinates = system.split("/")
    lines = f"formula {operation} on {coordinates}:\n    claim {_TERNARY_CLAIMS[operation]}"
    if system == "ternary/ml":
        lines += "\n    assume a = 1"
    try:
        parse(f"use {model}\n{lines}\n").formulas()
    except BareClaim as bare:
        return bare.claim
    raise AssertionError("it has no statements")


def records() -> Iterator[dict[str, str]]:
    """The EFD's groups that invert nothing, each with its operation's `folder`."""
    with (_efd() / "records.tsv").open() as file:
        for entry in csv.DictReader(file, delimiter="\t"):
            if "I" not in entry["best_counts"] and entry["operation"] != "scaling":
                keys = "model", "coordinates", "operation"
                yield entry | {"folder": "/".join(entry[key] for key in keys)}


def _derived_rows() -> Iterator[Row]:
    for entry in (entry for entry in records() if entry["assumptions"] == "-"):
        name, target = entry["folder"], partial(_fixed, float(entry["best_cost"]))
        yield Row("derive", name, target, claim=partial(_efd_claim, name))
    for system, costs in _TERNARY.items():
        for operation, counts in zip(_TERNARY_CLAIMS, costs, strict=True):
            claim = partial(_ternary_claim, system, operation)
            name = f"{system}/{operation}"
            yield Row("derive-ternary", name, partial(_counted, counts), claim=claim)


def rows() -> Iterator[Row]:
    yield from _derived_rows()
    for start in (*library().formula_names(), *_FAULTS):
        yield Row("finds-kept", start, partial(_fixed, 0))
    yield Row("coordinates", "plain-jacobian.op", partial(_fixed, 14.1))
    for start, counts in _GAPS.items():
        yield Row("gaps", start, partial(_counted, counts))
    for start, record in _RECORDS.items():
        yield _record_row(start, cost_as_written(load(record)))
    for start, price in _PAST_THE_PAPERS.items():
        yield Row("past", start, partial(_fixed, price))
    with (_efd() / "search-targets.tsv").open() as file:
        listed = list(csv.DictReader(file, delimiter="\t"))
    for entry in listed:
        is_reach = entry["kind"] == "reach"
        price = float(entry["target_cost"]) if is_reach else float(entry["start_cost"]) - _LEAST_WIN
        yield Row(entry["kind"], entry["start"], partial(_fixed, price))
    for group in "beat-half-d", "beat-full-d":
        for start in (entry["start"] for entry in listed if entry["kind"] == "beat"):
            yield Row(group, start, partial(_under_the_efd, start))
