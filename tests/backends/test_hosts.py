"""Generated C under other people's warnings, assembler dialects and system headers."""

import re

import pytest

from opgen.backends.macros import may_be_macro
from opgen.backends.names import Names
from opgen.check.runner import Status, check
from opgen.codegen.features.registry import FEATURES
from opgen.codegen.request import Request
from opgen.library import parse
from opgen.library.curves import curve_names, load_curve
from tests.codegen.algorithms.builds import applicable
from tests.generated import STRICT, run, write
from tests.low.harness import CROSS
from tests.tiny_curves import tiny_curve

WARNINGS = """-Wconversion -Wsign-conversion -Wcast-qual -Wshadow -Wundef -Wmissing-prototypes
    -Wstrict-prototypes -Wredundant-decls -Wpointer-arith -Wbad-function-cast -Wvla"""
COMPILERS = {"gcc": "-Wcast-align=strict", "clang": "-Wcast-align"}
HEADERS = """aio arpa/inet assert complex cpio ctype dirent dlfcn errno fcntl fenv float fnmatch ftw
    glob grp inttypes iso646 langinfo libgen limits locale math net/if netdb netinet/in netinet/tcp
    poll pthread pwd regex sched search semaphore setjmp signal spawn stdalign stdarg stdatomic
    stdio stdlib stdnoreturn string sys/ioctl sys/mman sys/msg sys/param sys/resource sys/select
    sys/shm sys/socket sys/stat sys/time sys/types sys/un sys/wait syslog tar termios tgmath
    threads time unistd utime utmpx wchar wctype"""
INCLUDES = "#define _GNU_SOURCE\n" + "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
FORMULA = """
use shortw
formula rescale on jacobian:
    claim P3 = P1
    inputs B0
    I = B0^2; EOF = I*B0; st_mtime = I*X1
    X3 = st_mtime; Y3 = EOF*Y1; Z3 = B0*Z1
"""


def sample_of(quick, everything):
    return [pytest.param(x, marks=[] if x in quick else pytest.mark.full) for x in everything]


@pytest.mark.every(2)
@pytest.mark.parametrize("name", sample_of(("b163", "p256", "ss47"), curve_names()))
def test_strict_warnings_find_nothing(name, require, tmp_path):
    require(*COMPILERS)
    compiles_cleanly(write(Request(load_curve(name)), tmp_path))


@pytest.mark.full
@pytest.mark.parametrize("name", ["k163", "b163", "edwards25519", "ss47", "t127-minus", "oef7"])
def test_nor_in_the_other_algorithms_features_and_limbs(name, require, tmp_path):
    require(*COMPILERS)
    curve = load_curve(name)
    features = tuple(key for key, feature in FEATURES.items() if not feature.unmet(curve))
    options = {"algorithms": tuple(applicable(curve)), "features": features, "limb_bits": 32}
    compiles_cleanly(write(Request(curve, **options), tmp_path))


def compiles_cleanly(generated):
    for compiler, alignment in COMPILERS.items():
        flags = ["-std=c11", "-O2", "-fsyntax-only", *STRICT, *WARNINGS.split(), alignment]
        for path in generated.manifest.paths:
            is_arm = path.target and path.target.architecture == "aarch64"
            command = CROSS[f"aarch64-{compiler}"][:2] if is_arm else [compiler]
            run(*command, *flags, *path.c_flags, generated.source)


@pytest.mark.parametrize("compiler", sample_of(["gcc"], COMPILERS))
def test_the_assembly_is_right_in_intels_dialect(compiler, require, tmp_path, monkeypatch):
    require(compiler)
    monkeypatch.setenv("CC", f"{compiler} -O1 -masm=intel")
    generated = write(Request(load_curve("p256"), only=("fe_mul", "fe_add", "fe_sub")), tmp_path)
    result = next(check(generated))
    assert (result.path, result.status) == ("adx", Status.PASSED), result.detail


def test_no_macro_of_a_system_header_can_meet_a_name(require, tmp_path):
    require("gcc")
    (tmp_path / "all.c").write_text(INCLUDES)
    definitions = run("gcc", "-dM", "-E", tmp_path / "all.c")
    macros = re.findall(r"^#define ([A-Za-z]\w*) (?!\1$)", definitions, re.MULTILINE)
    assert len(macros) > 2000
    assert [x for x in macros if not may_be_macro(x) and Names().claim(x) == x] == []


def test_authors_names_survive_system_headers_and_leave_their_macros(require, tmp_path):
    require(*COMPILERS)
    write(Request(tiny_curve(239, 1, 4), inputs=tuple(parse(FORMULA).formulas())), tmp_path)
    assert "tiny_element *B0" in (tmp_path / "tiny.h").read_text()
    user = '#include "tiny.c"\nint main(void) { return B0 + (EOF != -1) + (cimag(I) != 1); }\n'
    (tmp_path / "main.c").write_text(INCLUDES + user)
    for compiler in COMPILERS:
        run(compiler, *STRICT, "-Wno-pedantic", "main.c", "-lm", "-o", "main", cwd=tmp_path)
        run(tmp_path / "main")
