"""Single steps show the leaks of real instructions, also of those that Valgrind cannot run."""

import pytest

from opgen.check.runner import Status, check
from opgen.check.stepping import stepping
from opgen.check.toolchains import c_compiler, missing_features
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from tests.check.edits import edit, opening
from tests.generated import write
from tests.low.harness import require_cpu

SECRET = "const size_t s = encoding[20] & 1; static volatile uint64_t table[64]; uint64_t x;"
ASM = (
    '__asm__ volatile("{}" : "=&a"(x) : "S"(table), "c"(8 * s) : "r9", "r12", "rdi", "xmm1", "cc");'
)
# Each stands in a function that reads `encoding`. Then comes what must differ, if anything.
PLANTED = {
    "branch": ("for (size_t i = 0; i < s; i++) table[0] = 1;", "branches"),
    "index": (ASM.format("mov (%1,%2,8), %0"), "addresses"),
    "extended base": (ASM.format("lea (%1,%2), %%r12; add 8(%%r12), %0"), "addresses"),
    "short VEX": (ASM.format("vmovdqu (%1,%2), %%ymm1"), "addresses"),
    "long VEX": (ASM.format("mov %2, %%r9; vpclmulqdq $0, (%1,%%r9), %%ymm1, %%ymm1"), "addresses"),
    "three-byte opcode": (ASM.format("pclmulqdq $0, (%1,%2,2), %%xmm1"), "addresses"),
    "string": (ASM.format("lea (%1,%2), %%rdi; stosb"), "addresses"),
    "no access": (ASM.format("lea (%1,%2,8), %0; nopl (%1,%2); bswap %2; bswap %2"), None),
}


@pytest.fixture
def output(tmp_path):
    generated = write(Request(load_curve("k163"), prefix="tiny", only=("fe_mul",)), tmp_path)
    path = next(path for path in generated.manifest.paths if path.name == "vpclmul")
    require_cpu(path)
    return generated, path


def test_each_way_of_forming_an_address_is_seen(output):
    generated, path = output
    cases = "".join(f"case {i}: {text} break;" for i, (text, _) in enumerate(PLANTED.values()))
    edit(generated, opening("fe_from_bytes"), rf"\1 {SECRET} switch (encoding[19]) {{ {cases} }}")
    with stepping(generated, path, c_compiler("-O1")) as tracer:
        for i, (name, (_, kind)) in enumerate(PLANTED.items()):
            calls = [[bytes([*[0] * 19, i, secret])] for secret in (2, 3)]
            leak = tracer.compare({"fe_from_bytes": calls}).leaks.get("fe_from_bytes")
            assert leak.startswith(f"the {kind} differ") if kind else leak is None, name


@pytest.mark.full
def test_a_leak_in_the_real_instructions_alone_fails(output, monkeypatch):
    generated, _ = output
    monkeypatch.setenv("CC", "gcc -O1")
    leak = f"\n#ifdef __VPCLMULQDQ__\n{SECRET} {PLANTED['branch'][0]}\n#endif\n"
    edit(generated, opening("fe_from_bytes"), rf"\1{leak}")
    failed = [x for x in check(generated, constant_time=True) if x.status is not Status.PASSED]
    paths = (x for x in generated.manifest.paths if "vpclmulqdq" in x.features)
    stepped = [("constant time", x.name) for x in paths if not missing_features(x)]
    assert [(x.check, x.path) for x in failed] == stepped
    assert "the branches differ" in failed[0].detail
