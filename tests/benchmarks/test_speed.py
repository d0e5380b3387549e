"""The peer benchmark's checks and reports. No test here depends on a time."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from benchmarks.speed import build, machine, measure, peers, report
from benchmarks.speed.chart import chart
from benchmarks.speed.contest import Case, Contestant, race
from benchmarks.speed.measure import Build, PeerTime, Result
from benchmarks.speed.rows import ROWS, Row
from benchmarks.speed.work import Multiplication, Product
from opgen.errors import CheckError
from tests.conftest import ROOT

SMALL_PRODUCT = Product(3, ((17, 1), (1, 2), (0, 1)))


@pytest.fixture(autouse=True)
def fresh_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(build, "CACHE", tmp_path)


@pytest.mark.parametrize(
    ("peer", "work", "header"),
    [
        (peers.openssl, Multiplication("k163"), "openssl/ec.h"),
        (peers.flint, SMALL_PRODUCT, "flint/fq_nmod.h"),
        (peers.pari, Multiplication("oef7"), "pari/pari.h"),
    ],
)
def test_peers_agree_with_the_reference_and_a_wrong_result_is_not_timed(
    require, peer, work, header
):
    require(header=header)
    (contestant,) = peer(work, machine.Instructions())
    contestant.check()
    first, second = contestant.cases[:2]
    wrong = Contestant("wrong", contestant.file, [Case(first.first, first.second, second.expected)])
    with pytest.raises(CheckError, match="wrong result"):
        race([wrong], seconds=0)


def test_the_stack_probe_sees_a_known_frame(require):
    require("gcc", "size")
    source = """
        #include "contestant.h"
        void prepare(const uint8_t *first, const uint8_t *second) {}
        void result(uint8_t *out) {}
        void run(size_t count) { volatile char frame[5000]; frame[0] = 0; }
    """
    contestant = Contestant("frame", build.c_library("gcc", {"main.c": source}), [])
    assert 5000 <= contestant.memory()["stack_bytes"] < 5200


def test_the_peers_are_sorted_and_the_fastest_build_of_each_counts(require, monkeypatch):
    require("gcc", "size", header="flint/fq_nmod.h")

    def twice(work, instructions):
        return [*peers.flint(work, instructions), *peers.flint(work, instructions)]

    monkeypatch.setattr(measure, "race", lambda *_: [1, 20, 30, 10])
    row = Row("small", "Small", "products", SMALL_PRODUCT, {peers.flint: 2, twice: (3, 4)})
    result = measure.measure(row, measure.Setting(["gcc"], 0, True, machine.Instructions(False)))
    assert [(peer.cycles, peer.target) for peer in result.peers] == [(10, 3), (20, 2)]


def test_a_missing_instruction_and_a_missing_peer_are_reported(require, monkeypatch):
    require("gcc", "size")

    def absent(*_):
        raise build.BuildFailed("no such header")

    monkeypatch.setattr(machine, "cpu_flags", set)
    row = Row("small", "Small", "products", SMALL_PRODUCT, {absent: 25})
    result = measure.measure(row, measure.Setting(["gcc"], seconds=0))
    assert [(x.path, x.compiler) for x in result.builds] == [("portable", "gcc")]
    assert "this CPU lacks" in result.notes[0]
    assert result.notes[-1] == "The peer absent was not run: no such header"


def test_the_table_and_chart_show_misses_and_growth():
    def result(bits, rust):
        times = [("adx", "gcc", 1.5), ("adx", "clang", 1), ("adx", "rustc", rust)]
        builds = [Build(path, cc, x * bits**2, 1000, 2000, 3000) for path, cc, x in times]
        return Result("n", f"<{bits}>", "prime", bits, "", builds, [PeerTime("Peer", 1e5, 3)])

    results = [result(100, 1.1), result(200, 1.2), result(400, 1)]
    table = report.markdown(results, machine.description([], machine.Instructions())).splitlines()
    assert "| 10.0× Peer (100k) | 3×, met | 15.0k gcc | 1.10 |" in table[2]
    assert "| 2.50× Peer (100k) | 3×, **missed** | 60.0k gcc | 1.200, **missed** |" in table[3]
    assert any("n^2.0 for prime (100 to 400 bits)" in line for line in table)
    assert "<200> against Peer" in list(ElementTree.fromstring(chart(results)).itertext())


@pytest.mark.full
@pytest.mark.parametrize(
    "rows", [["oef7"], pytest.param([row.name for row in ROWS], marks=pytest.mark.full)]
)
def test_the_command(require, tmp_path, rows):
    require("rustc", "size", header="pari/pari.h")
    options = ["--compiler=gcc", "--compiler=rustc", "--seconds=0", f"--json={tmp_path}/out.json"]
    subprocess.run(
        [sys.executable, "-m", "benchmarks.speed", *rows, *options], cwd=ROOT, check=True
    )
    measured = json.loads((tmp_path / "out.json").read_text())["rows"]
    assert [row["name"] for row in measured] == rows
    for row in measured:
        assert {build["compiler"] for build in row["builds"]} == {"gcc", "rustc"}
        assert row["peers"]
