"""What all tests share: the reference folder, toolchains, and the command line."""

import gc
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # as the command line does


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the whole matrix, not a sample")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--full"):
        return
    seen, kept, left_out = Counter(), [], []
    for item in items:
        is_full = bool(item.get_closest_marker("full"))
        if not is_full and (every := item.get_closest_marker("every")):
            is_full = seen[item.function] % every.args[0] != 0
            seen[item.function] += 1
        (left_out if is_full else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


def missing(what):
    """Skip on a user's machine; fail in CI, which installs everything."""
    if os.environ.get("OPGEN_REQUIRE_TOOLS"):
        pytest.fail(f"{what}, and OPGEN_REQUIRE_TOOLS is set")
    pytest.skip(what)


@pytest.fixture(scope="session")
def reference():
    """The folder with the EFD and the outside test vectors."""
    folder = os.environ.get("OPGEN_REFERENCE")
    if not folder or not Path(folder, "vectors").is_dir():
        missing("OPGEN_REFERENCE does not name the reference folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def require():
    """`require("clang", "valgrind")` needs programs; `require(header="x.h")` a C library."""

    def check(*programs, header=None):
        for program in programs:
            if not shutil.which(program):
                missing(f"{program} is not installed")
        if header:
            check("gcc")
            probe = ["gcc", "-E", "-x", "c", "-"]
            source = f"#include <{header}>\n".encode()
            if subprocess.run(probe, input=source, capture_output=True).returncode:
                missing(f"{header} is not installed")

    return check


@pytest.fixture(scope="session")
def opgen():
    """Runs the real command line, and insists that it never shows a traceback."""

    def run(*arguments, cwd=None, env=None):
        result = subprocess.run(
            [sys.executable, "-m", "opgen", *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run
