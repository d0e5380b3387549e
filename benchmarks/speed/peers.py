"""The peers that are installed, and opgen's first release. Each function builds contestants for
one kind of work, of which the fastest counts."""

import shutil
import sys
from pathlib import Path

from benchmarks.speed.build import HERE, adapter, c_compilers, c_library, kept, output_of
from benchmarks.speed.contest import Case, Contestant
from benchmarks.speed.machine import Instructions
from benchmarks.speed.work import Multiplication, Pairing, Product, Work
from opgen.algebra.field import Element

_RELEASE = "2fa493f"
_BUILD_IN_RELEASE = """
from benchmarks.speed.generated import *
from benchmarks.speed.machine import missing_features
work = {work!r}
path = next(path for path in runtime_for(work.field).paths if not missing_features(path))
print(Subject(work).contestant(path, {compiler!r}).file)
"""
_OPENSSL_NAMES = {
    **{f"k{m}": f"sect{m}k1" for m in (163, 233, 283, 409, 571)},
    **{f"b{m}": f"sect{m}r1" for m in (233, 283, 409, 571)},
    "b163": "sect163r2",
    "p256": "prime256v1",
    "p384": "secp384r1",
    "p521": "secp521r1",
    "secp256k1": "secp256k1",
    "brainpoolp256r1": "brainpoolP256r1",
}


def _library(source: str, linked: str, **macros: object) -> Path:
    flags = [*(f"-D{name}={value}" for name, value in macros.items()), f"-l{linked}"]
    return c_library("gcc", {source: adapter(source)}, flags)


def openssl(work: Multiplication, _: Instructions) -> list[Contestant]:
    library = _library(
        "openssl.c",
        "crypto",
        CURVE=f'"{_OPENSSL_NAMES[work.name]}"',
        SCALAR_BYTES=len(work.cases[0].first),
        FIELD_BYTES=work.field.byte_length,
    )
    return [Contestant("OpenSSL", library, work.cases)]


def flint(work: Work, _: Instructions) -> list[Contestant]:
    """One product in the work's field, whatever the work is."""
    field = work.field
    samples = Product(field.p, field.modulus or ()).samples
    terms = dict(field.modulus or ())
    modulus = ",".join(str(terms.get(exponent, 0)) for exponent in range(field.m + 1))
    library = _library("flint.c", "flint", CHARACTERISTIC=field.p, DEGREE=field.m, MODULUS=modulus)
    cases = [Case(*(bytes(x.coefficients) for x in sample)) for sample in samples]
    return [Contestant("FLINT" if isinstance(work, Product) else "FLINT product", library, cases)]


def pari(work: Multiplication, _: Instructions) -> list[Contestant]:
    field = work.field
    modulus = "+".join(f"{c}*x^{exponent}" for exponent, c in field.modulus or ())

    def vector(elements: tuple[Element, ...]) -> str:
        return "[" + ",".join(f"subst(Polrev({x.coefficients}),x,t)+0*t" for x in elements) + "]"

    setting = f"t=ffgen(Mod(1,{field.p})*({modulus}),'u);[{vector(work.curve.weierstrass or ())},"
    cases = [
        Case(b"%d" % k, f"{setting}{vector(point)}]".encode(), b"%d %d" % tuple(map(int, product)))
        for k, point, product in work.samples
    ]
    return [Contestant("PARI", _library("pari.c", "pari"), cases)]


def release(work: Product | Pairing, _: Instructions) -> list[Contestant]:
    """Built by that commit's own benchmark, from this repository's history."""
    work = Product(work.p, work.modulus) if isinstance(work, Product) else work  # it has no lanes

    def library(compiler: str) -> Path:
        def make(folder: Path) -> None:
            output_of(
                ["git", "archive", f"--output={folder}/tree.tar", _RELEASE], HERE.parent.parent
            )
            shutil.unpack_archive(folder / "tree.tar", folder)
            file = output_of([sys.executable, "-c", script], folder, PYTHONPATH=str(folder))
            Path(file.strip()).replace(folder / "library.so")

        script = _BUILD_IN_RELEASE.format(work=work, compiler=compiler)
        return kept((_RELEASE, script), make)

    return [Contestant(f"opgen {_RELEASE}", library(cc), work.cases) for cc in c_compilers()]
