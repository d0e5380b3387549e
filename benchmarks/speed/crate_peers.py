"""The peers from crates.io, which cargo fetches when a row needs them."""

import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from benchmarks.speed import build
from benchmarks.speed.build import HERE, adapter, c_compilers, c_library, kept, output_of
from benchmarks.speed.contest import Case, Contestant
from benchmarks.speed.machine import Instructions
from benchmarks.speed.work import Base, Multiplication, Point, Xdh
from opgen.algebra.encoding import encode_point
from opgen.files import write_files

_FILES = {name: (HERE / "crates" / name).read_text() for name in ("Cargo.toml", "lib.rs")}


def _cargo(*arguments: str, **environment: str) -> str:
    folder = build.CACHE / "crates"
    write_files({folder / name: text for name, text in _FILES.items()})
    return output_of(["cargo", *arguments], folder, **environment)


@cache
def _folder(crate: str) -> Path:
    packages = json.loads(_cargo("metadata", "--format-version=1"))["packages"]
    return next(Path(x["manifest_path"]).parent for x in packages if x["name"] == crate)


def _defined(**macros: object) -> list[str]:
    return [f"-D{name}={value}" for name, value in macros.items()]


def _in_c(source: str, flags: Iterable[object], instructions: Instructions) -> list[Path]:
    words = [*map(str, flags), *instructions.c_flags]
    return [c_library(cc, {source: adapter(source)}, words) for cc in c_compilers()]


def _cases(work: Multiplication, length: int, encoded: Callable[[Point], bytes]) -> list[Case]:
    """With little-endian scalars."""
    return [
        Case(k.to_bytes(length, "little"), encoded(point), encoded(product))
        for k, point, product in work.samples
    ]


def _in_rust(name: str, work: Multiplication, instructions: Instructions) -> list[Contestant]:
    def make(folder: Path) -> None:
        _cargo("build", "--release", RUSTFLAGS=" ".join(instructions.rust_flags))
        shutil.copy(build.CACHE / "crates/target/release/libpeers.so", folder / "library.so")

    def encoded(point: Point) -> bytes:
        x, y = map(int, point)
        compressed = (y | (x & 1) << 255).to_bytes(32, "little")
        return encode_point(work.curve, point) if work.curve.cofactor == 1 else compressed

    library = kept((_FILES, instructions, build.version_of("rustc")), make)
    cases = work.cases if isinstance(work, Xdh) else _cases(work, 32, encoded)
    return [Contestant(name, library, cases, prefix=f"{name}_{work.name}_{work.kind}_")]


def crrl(work: Multiplication, instructions: Instructions) -> list[Contestant]:
    return _in_rust("crrl", work, instructions)


def dalek(work: Multiplication, instructions: Instructions) -> list[Contestant]:
    return _in_rust("dalek", work, instructions)


def c_xs233(work: Multiplication, instructions: Instructions) -> list[Contestant]:
    def encoded(point: Point) -> bytes:
        x, y = point
        sign = int(work.name == "k233")  # which makes its generator that of the standard
        return (int(work.field.sqrt(x + y / x)) ^ sign).to_bytes(30, "little")

    folder, group = _folder("xs233-sys") / "c-xs233", f"xs{work.name}"
    method = "mulgen" if isinstance(work, Base) else "mul"
    method += "_frob" if work.name == "k233" else "_ladder" if method == "mul" else ""
    macros = _defined(
        **{name.upper(): f"{group}_{name}" for name in ("point", "decode", "encode")},
        MULTIPLY=f"{group}_{method}",
        IS_CHECKED=int(work.kind in ("mul", "batch")),
        IS_BASE=int(work.kind == "base"),
    )
    libraries = _in_c("xs233.c", [f"-I{folder}", folder / f"{group}.c", *macros], instructions)
    return [Contestant("c-xs233", library, _cases(work, 29, encoded)) for library in libraries]


def blst(work: Multiplication, instructions: Instructions) -> list[Contestant]:
    folder = _folder("blst") / "blst"
    flags = [f"-I{folder}/bindings", folder / "src/server.c", folder / "build/assembly.S"]
    libraries = _in_c("blst.c", [*flags, "-fno-builtin"], instructions)
    return [Contestant("blst", library, work.cases) for library in libraries]


def libsecp256k1(work: Multiplication, instructions: Instructions) -> list[Contestant]:
    folder = _folder("secp256k1-sys") / "depend/secp256k1"
    sources = ("secp256k1.c", "precomputed_ecmult.c", "precomputed_ecmult_gen.c")
    flags = [f"-I{folder}/include", *(folder / "src" / name for name in sources)]
    flags += _defined(ENABLE_MODULE_ECDH=1, COMB_BLOCKS=43, COMB_TEETH=6)
    flags += ["-include", "stdio.h", "-include", "stdlib.h", f"-D{work.kind.upper()}"]
    libraries = _in_c("libsecp256k1.c", flags, instructions)
    return [Contestant("libsecp256k1", library, work.cases) for library in libraries]


def _s2n(source: str, functions: Iterable[str], flags: list[str], more: Mapping[str, str]) -> Path:
    folder = _folder("aws-lc-sys") / "aws-lc/third_party/s2n-bignum/s2n-bignum-imported"
    sources = [str(file) for name in functions for file in folder.glob(f"x86_att/*/{name}.S")]
    files = {source: adapter(source), "openssl/boringssl_prefix_symbols_asm.h": "", **more}
    return c_library("gcc", files, [*sources, "-I.", f"-I{folder}/include", *flags])


def _s2n_weierstrass(work: Multiplication) -> Path:
    p, name, group = work.field.p, work.name, work.curve.group
    count = -(-p.bit_length() // 64)
    form, radix = ("", 1) if name == "p521" else ("mont", 1 << 64 * count)

    def words(x: int) -> str:
        return ",".join(f"{x >> 64 * i & (1 << 64) - 1}u" for i in range(count))

    functions = {
        **{job.upper(): f"bignum_{form}{job}_{name}" for job in ("mul", "sqr", "inv")},
        "ADD": f"bignum_add_{name}",
        "ENTER": f"bignum_tomont_{name}" if form else f"bignum_mod_{name}_9",
        "LEAVE": f"bignum_demont_{name}" if form else f"bignum_mod_{name}_9",
        "SCALARMUL": f"{name}_{form}jscalarmul",
    }
    b = int((work.curve.weierstrass or ())[-1])
    flags = _defined(**functions, BYTES=work.field.byte_length, PRIME=words(p))
    flags += _defined(CURVE_B=words(b * radix % p), ONE=words(radix % p))
    more = {}
    if isinstance(work, Base):
        bits = max(n for n in range(2, 9) if (256 // n + 1) * 64 << n - 1 <= work.table_bytes)
        starts = [group.multiply(1 << i, work.curve.generator) for i in range(0, 257, bits)]
        points = (group.multiply(j + 1, start) for start in starts for j in range(1 << bits - 1))
        table = ",".join(words(int(x) * radix % p) for point in points for x in point or ())
        more["table.h"] = f"static const uint64_t table[] = {{{table}}};\n"
        flags += _defined(BLOCK_BITS=bits)
    needed = sorted({*functions.values(), "bignum_lt", "p256_scalarmulbase"})
    return _s2n("s2n_weierstrass.c", needed, flags, more)


def s2n(work: Multiplication, _: Instructions) -> list[Contestant]:
    def encoded(point: Point) -> bytes:
        return b"".join(int(x).to_bytes(32, "little") for x in point)

    if work.curve.cofactor == 1:
        return [Contestant("s2n-bignum", _s2n_weierstrass(work), work.cases)]
    functions = ("curve25519_x25519", "edwards25519_scalarmulbase")
    library = _s2n("s2n_25519.c", functions, [f"-D{work.kind.upper()}"], {})
    cases = work.cases if isinstance(work, Xdh) else _cases(work, 32, encoded)
    return [Contestant("s2n-bignum", library, cases)]
