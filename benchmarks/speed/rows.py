"""The table: each piece of work, its peers, and how many times faster than each it should be."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from benchmarks.speed.contest import Contestant
from benchmarks.speed.crate_peers import blst, c_xs233, crrl, dalek, libsecp256k1, s2n
from benchmarks.speed.generated import one_by_one
from benchmarks.speed.machine import Instructions
from benchmarks.speed.peers import flint, openssl, pari, release
from benchmarks.speed.work import (
    Base,
    Batch,
    Decoded,
    Multiplication,
    Pairing,
    Product,
    Products,
    Work,
    Xdh,
)
from opgen.algebra.field import Modulus
from opgen.library.curves import load_curve

RUST_ALLOWANCE = 1.15  # times the C
_GF3_97 = ((97, 1), (12, 1), (0, 2))

Peer = Callable[[Any, Instructions], list[Contestant]]
Targets = Mapping[Peer, float | tuple[float, float] | None]  # a pair: without AVX-512, and with it


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    group: str
    work: Work
    peers: Targets

    def target(self, peer: Peer, instructions: Instructions) -> float | None:
        target = self.peers[peer]
        return target[instructions.has_avx512] if isinstance(target, tuple) else target


def _curve(name: str, title: str, group: str, peers: Targets) -> Row:
    return Row(name, title, group, Multiplication(name), peers)


def _binary(name: str, target: float = 10, others: Targets | None = None) -> Row:
    title = f"{name[0].upper()}-{name[1:]}"
    return _curve(name, title, "binary", {openssl: target, **(others or {})})


def _product(
    modulus: Modulus, target: float | None, kind: str = "", others: Targets | None = None
) -> Row:
    m = modulus[0][0]
    name, title = f"gf3-{m}-{kind}".rstrip("-"), f"GF(3^{m}) product, {kind}".rstrip(", ")
    return Row(name, title, "products", Product(3, modulus), {flint: target, **(others or {})})


def _base(name: str, title: str, table_bytes: int, peer: Peer) -> Row:
    work, size = Base(name, table_bytes=table_bytes), round(table_bytes / 1000)
    return Row(f"{name}-base-{size}", f"{title} k·G, {size} KB", "base", work, {peer: (1, 1.2)})


ROWS = (
    *map(_binary, ("b163", "k163")),
    _binary("b233", 20, {c_xs233: (1.4, 1.5)}),
    _binary("k233", 10, {c_xs233: (1.1, 1.3)}),
    *map(_binary, ("b283", "k283")),
    _binary("b409", 15),
    *map(_binary, ("k409", "b571", "k571")),
    Row("b233-decoded", "B-233, decoded", "decoded", Decoded("b233"), {c_xs233: None}),
    Row("k233-decoded", "K-233, decoded", "decoded", Decoded("k233"), {c_xs233: None}),
    _product(_GF3_97, 25, others={release: (1, 1.6)}),
    _product(((127, 1), (8, 1), (0, 2)), 25),
    _product(load_curve("t127-plus").field.modulus or (), None, "dense"),
    _product(((251, 1), (26, 1), (0, 2)), 12),
    _product(((509, 1), (151, 2), (0, 1)), 12),
    Row("t127-plus", "t127-plus", "ternary", Multiplication("t127-plus", True), {pari: 100}),
    Row("pairing", "η_T pairing, GF(3^97)", "ternary", Pairing("ss97"), {release: (1.1, 1.6)}),
    _curve("brainpoolp256r1", "brainpoolP256r1", "prime", {openssl: 3}),
    _curve("secp256k1", "secp256k1", "prime", {crrl: (1, 1.2), libsecp256k1: None}),
    _curve("p256", "P-256", "prime", {s2n: (1.02, 1.35), openssl: None, crrl: None}),
    _curve("p384", "P-384", "prime", {s2n: (1, 1.6), openssl: None}),
    _curve("p521", "P-521", "prime", {s2n: (1, 1.85), openssl: None}),
    _curve("bls12-381", "BLS12-381 G1", "cofactor", {blst: (1.1, 1.8)}),
    Row("x25519", "X25519", "cofactor", Xdh("curve25519"), {s2n: (1, 1.7), crrl: None}),
    Row(
        "edwards25519",
        "Edwards25519, decoded",
        "cofactor",
        Decoded("edwards25519"),
        {crrl: (1, 1.1), dalek: (1, 1.1)},
    ),
    _curve("oef7", "oef7", "extension", {pari: None}),
    Row(
        "b233-batch",
        "B-233, in a batch",
        "batch",
        Batch("b233"),
        {c_xs233: (2, 4), one_by_one: None},
    ),
    Row(
        "gf3-97-batch",
        "GF(3^97) product, in a batch",
        "batch",
        Products(3, _GF3_97),
        {release: (1, 4)},
    ),
    Row("ss97-batch", "ss97, in a batch", "batch", Batch("ss97"), {one_by_one: None}),
    Row("p256-batch", "P-256, in a batch", "batch", Batch("p256"), {one_by_one: (1, 2.2)}),
    _base("b233", "B-233", 4096, c_xs233),
    _base("k233", "K-233", 4096, c_xs233),
    _base("p256", "P-256", 53248, s2n),
    _base("secp256k1", "secp256k1", 4096, crrl),
    _base("secp256k1", "secp256k1", 88064, libsecp256k1),
    _base("edwards25519", "Edwards25519", 48576, s2n),
)
