"""The parallel algorithms, on their worker and on a host's own threads."""

import subprocess

import pytest

from opgen.algebra.encoding import encode_point
from opgen.check.toolchains import fastest_path
from opgen.codegen.algorithms.registry import algorithms
from opgen.library.curves import load_curve
from tests.codegen.algorithms.builds import STRICT, written

CASES = [
    ("b163", "parallel-halve"),
    pytest.param("k233", "parallel-montgomery", marks=pytest.mark.full),
    pytest.param("b163", "parallel-regular", marks=pytest.mark.full),
    pytest.param("t127-minus", "parallel-third", marks=pytest.mark.full),
]

C_HOST = r"""
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <string.h>
#include <time.h>
#include "@P@.h"

static const uint8_t point[] = {@POINT@};
static @P@_@STEM@_job job;

static void *run_low(void *result) { @P@_@STEM@_low@TIME@(result, &job); return NULL; }

int main(void) {
    uint8_t k[@P@_SCALAR_BYTES] = {0}, wanted[sizeof point], got[sizeof point];
    for (int life = 0; life < 3; life++) {
        @P@_@STEM@_worker worker;
        if (@P@_@STEM@_worker_start(&worker)) return 1;
        for (int i = 0; i < 8 * life; i++) {
            if (@P@_mul_bytes@TIME@(wanted, k, point)) return 2;
            if (i == 5) nanosleep(&(struct timespec){0, 200000000}, NULL);
            if (@P@_@STEM@_worker_mul_bytes@TIME@(&worker, got, k, point)) return 3;
            if (memcmp(got, wanted, sizeof got)) return 4;

            pthread_t thread;
            @P@_point high, low;
            if (@P@_@STEM@_split(&job, k, point)) return 5;
            pthread_create(&thread, NULL, run_low, &low);
            @P@_@STEM@_high@TIME@(&high, &job);
            pthread_join(thread, NULL);
            @P@_@STEM@_join(got, &high, &low);
            if (memcmp(got, wanted, sizeof got)) return 6;
            for (size_t j = 0; j < sizeof k; j++) k[j] = (uint8_t)(k[j] + point[j] + i);
        }
        memset(got, 1, sizeof got);
        if (!@P@_@STEM@_worker_mul_bytes@TIME@(&worker, got, k, got) || got[3]) return 7;
        @P@_@STEM@_worker_stop(&worker);
    }
    return puts("agreed") < 0;
}
"""

RUST_HOST = """
extern crate host;
use host::curve::*;

fn main() {
    let (point, mut k) = ([@POINT@], [0; SCALAR_BYTES]);
    for life in 0..3 {
        let mut worker = @STEM@_worker::Worker::start().unwrap();
        for i in 0..8 * life {
            let wanted = mul_bytes@TIME@(&k, &point).unwrap();
            if i == 5 {
                std::thread::sleep(std::time::Duration::from_millis(100));
            }
            assert!(worker.mul_bytes@TIME@(&k, &point) == Ok(wanted));
            k = core::array::from_fn(|j| k[j].wrapping_add(point[j]).wrapping_add(i));
        }
        assert!(worker.mul_bytes@TIME@(&k, &[1; POINT_BYTES]).is_err());
    }
    println!("agreed");
}
"""


def host_program(template, manifest):
    ((name, function),) = manifest.algorithms.items()
    point = encode_point(manifest.curve, manifest.curve.generator)
    words = {
        "P": manifest.prefix,
        "STEM": name.replace("-", "_"),
        "TIME": function.removeprefix("mul_bytes"),
        "POINT": ", ".join(map(str, point)),
    }
    for word, text in words.items():
        template = template.replace(f"@{word}@", text)
    return template


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return result.stdout


@pytest.mark.full
@pytest.mark.parametrize(("curve", "algorithm"), CASES)
def test_the_c_is_clean_under_thread_sanitizer(curve, algorithm, require, tmp_path):
    require("gcc", "g++")
    only = ("mul_bytes" if algorithms()[algorithm].constant_time else "mul_bytes_vartime",)
    code = written(load_curve(curve), "c", [algorithm], tmp_path, only, threads=True)
    (tmp_path / "host.c").write_text(host_program(C_HOST, code.manifest))
    flags = [*STRICT, "-fsanitize=thread", "-pthread", *fastest_path(code.manifest.paths).c_flags]
    run("gcc", *flags, "-Og", "host.c", code.source, "-o", "host", cwd=tmp_path)
    assert run("./host", cwd=tmp_path) == "agreed\n"
    run("g++", "-fsyntax-only", "-Wall", "-x", "c++", code.source.with_suffix(".h"), cwd=tmp_path)


@pytest.mark.full
@pytest.mark.parametrize(("curve", "algorithm"), CASES)
def test_the_rust_worker_runs_in_a_tidy_no_std_crate(curve, algorithm, require, tmp_path):
    require("rustc", "rustfmt", "clippy-driver")
    code = written(load_curve(curve), "rust", [algorithm], tmp_path, threads=True)
    code.source.rename(tmp_path / "curve.rs")
    (tmp_path / "host.rs").write_text("#![no_std]\npub mod curve;\n")
    (tmp_path / "main.rs").write_text(host_program(RUST_HOST, code.manifest))
    run("rustfmt", "--check", "--edition=2021", "curve.rs", cwd=tmp_path)
    flags = ["--edition=2021", "-Dwarnings", *fastest_path(code.manifest.paths).rust_flags]
    run("clippy-driver", *flags, "--crate-type=lib", "host.rs", cwd=tmp_path)
    run("rustc", *flags, "-L.", "main.rs", cwd=tmp_path)
    assert run("./main", cwd=tmp_path) == "agreed\n"
