"""The table: each piece of work, its peers, and how many times faster than each it should be."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from benchmarks.speed.contest import Contestant
from benchmarks.speed.peers import c_xs233, crrl, flint, libsecp256k1, openssl, pari
from benchmarks.speed.work import Multiplication, Pairing, Product, Work
from opgen.algebra.field import Modulus
from opgen.library.curves import load_curve

RUST_ALLOWANCE = 1.15  # times the C

Peer = Callable[[Any], Contestant]


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    group: str
    work: Work
    peers: Mapping[Peer, float | None]  # the first is the one in the chart


def _curve(name: str, title: str, group: str, peers: Mapping[Peer, float | None]) -> Row:
    return Row(name, title, group, Multiplication(name), peers)


def _binary(name: str, target: float = 10, others: Mapping[Peer, float] | None = None) -> Row:
    title = f"{name[0].upper()}-{name[1:]}"
    return _curve(name, title, "binary", {openssl: target, **(others or {})})


def _product(modulus: Modulus, target: float | None, kind: str = "") -> Row:
    m = modulus[0][0]
    name, title = f"gf3-{m}-{kind}".rstrip("-"), f"GF(3^{m}) product, {kind}".rstrip(", ")
    return Row(name, title, "products", Product(3, modulus), {flint: target})


ROWS = (
    *map(_binary, ("b163", "k163")),
    _binary("b233", 20, {c_xs233: 1}),
    *map(_binary, ("k233", "b283", "k283")),
    _binary("b409", 15),
    *map(_binary, ("k409", "b571", "k571")),
    _product(((97, 1), (12, 1), (0, 2)), 25),
    _product(((127, 1), (8, 1), (0, 2)), 25),
    _product(load_curve("t127-plus").field.modulus or (), None, "dense"),
    _product(((251, 1), (26, 1), (0, 2)), 12),
    _product(((509, 1), (151, 2), (0, 1)), 12),
    Row("t127-plus", "t127-plus", "ternary", Multiplication("t127-plus", True), {pari: 100}),
    Row("pairing", "η_T pairing, GF(3^97)", "ternary", Pairing("ss97"), {flint: 1 / 40}),
    _curve("brainpoolp256r1", "brainpoolP256r1", "prime", {openssl: 3}),
    _curve("secp256k1", "secp256k1", "prime", {openssl: 5, libsecp256k1: None, crrl: None}),
    _curve("p256", "P-256", "prime", {openssl: 1 / 1.3, crrl: None}),
    _curve("p384", "P-384", "prime", {openssl: None}),
    _curve("p521", "P-521", "prime", {openssl: None}),
    _curve("oef7", "oef7", "extension", {pari: None}),
)
