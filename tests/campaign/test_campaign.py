import json
import os
import resource
import shlex
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from opgen import api
from opgen.api.commands import campaign as command
from opgen.campaign.jobs import Answer, anonymous_text, run_job
from opgen.campaign.workers import Workers
from opgen.errors import InputError
from opgen.ir.cost import cost_of
from tests.conftest import ROOT

DOUBLE, NEGATE = "binary/lopez-dahab/double-textbook", "binary/affine/negate"
SMALL = {"cost": ["efd"], "seeds": 2, "moves": 90, "rounds": 2}
FLAGS = ["--cost", "efd", "--seeds", "2", "--moves", "90", "--rounds", "2"]
ONCE = {"seeds": 1, "moves": 0, "rounds": 1}


@pytest.fixture
def asked(monkeypatch):
    """Runs jobs in this process and lists them. `asked.answer` may stand in for the search."""

    class Asked(list):
        def answer(self, job):
            return Answer.from_line(run_job(job.as_line()))

    def submit(job):
        jobs.append(job)
        future = Future()
        future.set_result(jobs.answer(job))
        return future

    @contextmanager
    def workers(_):
        yield Workers(submit, lambda: 1)

    jobs = Asked()
    monkeypatch.setattr(command, "local_workers", workers)
    return jobs


def fronts(folder):
    return {path.name: path.read_text() for path in Path(folder, "best").iterdir()}


def stored_jobs(folder):
    if not (folder / "campaign.sqlite").exists():
        return 0
    with closing(sqlite3.connect(folder / "campaign.sqlite", 30)) as db:
        has_tables = db.execute("PRAGMA user_version").fetchone()[0]
        return db.execute("SELECT count(*) FROM jobs").fetchone()[0] if has_tables else 0


def start(*arguments, **keywords):
    words = [sys.executable, "-m", "opgen", "campaign", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(words, env={**os.environ, "PYTHONPATH": str(ROOT)}, **pipes, **keywords)


def wait_for_a_job(folder, process):
    while not stored_jobs(folder):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    return folder, api.campaign(folder, [DOUBLE], workers=1, **SMALL)


def test_it_exports_a_cheaper_proved_formula(finished):
    _, run = finished
    (best,) = run.results
    assert (run.done, run.total, best.name, best.start_price) == (4, 4, DOUBLE, 5.2)
    formula = api.load_formula(best.path)
    assert best.price <= 4 and str(cost_of(formula)) == best.cost
    assert api.verify(formula).is_proved


@pytest.mark.full
def test_its_commands_find_it_again(finished, opgen, tmp_path):
    (best,) = finished[1].results
    for words in api.load_formula(best.path).note.split("; then "):
        assert not opgen(*shlex.split(words)[1:], "-o", "found.op", cwd=tmp_path).returncode
    assert best.cost in [str(cost_of(x)) for x in api.load_formulas([tmp_path / "found.op"])]


@pytest.mark.full
def test_after_a_kill_other_workers_finish_with_the_same_results(finished, tmp_path, opgen):
    with start(tmp_path, DOUBLE, *FLAGS, "--workers", 1) as process:
        wait_for_a_job(tmp_path, process)
        process.kill()
    assert 0 < stored_jobs(tmp_path) < 4
    printed = json.loads(opgen("campaign", tmp_path, "--workers", 2, "--json").stdout)
    assert printed["jobs"] == {"done": 4, "total": 4}
    assert [x["price"] for x in printed["results"]] == [finished[1].results[0].price]
    assert fronts(tmp_path) == fronts(finished[0])


@pytest.mark.full
def test_a_local_worker_that_is_killed_is_replaced(finished, tmp_path):
    psutil = pytest.importorskip("psutil")
    with start(tmp_path, DOUBLE, *FLAGS, "--workers", 1) as process:
        wait_for_a_job(tmp_path, process)
        (worker,) = psutil.Process(process.pid).children()
        worker.kill()
        assert process.wait() == 0
    assert fronts(tmp_path) == fronts(finished[0])


@pytest.mark.full
def test_ctrl_c_ends_it_and_its_workers(tmp_path):
    psutil = pytest.importorskip("psutil")
    with start(tmp_path, NEGATE, DOUBLE, "--moves", 10**5, "--seeds", 1, "--workers", 2) as process:
        wait_for_a_job(tmp_path, process)
        workers = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130 and "Traceback" not in process.stderr.read()
    assert workers and not any(worker.is_running() for worker in workers)


def test_later_rounds_start_from_the_best_and_no_job_is_repeated(asked, tmp_path):
    first = api.campaign(tmp_path, [DOUBLE], **SMALL | {"seeds": 1, "rounds": 1})
    assert api.campaign(tmp_path) == first and len(asked) == 1
    assert api.campaign(tmp_path, rounds=2).total == 2
    starts = [str(cost_of(api.parse_formulas(job.start)[0])) for job in asked]
    assert starts == [str(api.cost(api.load_formula(DOUBLE))), first.results[0].cost]


def test_a_claim_is_derived_and_then_improved(asked, tmp_path):
    run = api.campaign(tmp_path, ["binary/xz/double"], derive=True, **SMALL | {"seeds": 1})
    (best,) = run.results
    assert (run.done, best.start_price) == (2, None) and best.price <= 1.8
    assert api.load_formula(best.path).note.startswith("opgen derive binary/xz/double")


def test_bad_inputs_and_failed_jobs_do_not_stop_the_rest(opgen, tmp_path):
    wrong = "use shortw\nformula wrong on affine:\n claim P3 = -P1\n x3 = x1\n y3 = y1\n"
    (tmp_path / "wrong.op").write_text(wrong)
    flags = "--seeds", 1, "--moves", 0, "--workers", 1
    run = opgen("campaign", "c", "wrong.op", "absent.op", NEGATE, *flags, cwd=tmp_path)
    assert run.returncode == 2 and "2 of 4 jobs done" in run.stdout
    assert "absent.op: error" in run.stderr and "wrong.op: error: a job failed" in run.stderr
    assert list(fronts(tmp_path / "c")) == ["binary-affine-negate.op"]


def library_text(name, called):
    return anonymous_text(replace(api.load_formula(name), name=called))


LIES = {
    "it is refuted": lambda: library_text(DOUBLE, "double-textbook").replace("+", "*", 1),
    "it makes another claim": lambda: library_text("binary/lopez-dahab/negate", "double-textbook"),
    "it holds for fewer curves": lambda: (
        library_text(DOUBLE, "double-textbook") + "    assume a = 1\n"
    ),
    "it holds no formula": lambda: "",
}


@pytest.mark.parametrize("cause", LIES)
def test_what_a_worker_returns_is_proved_again(asked, tmp_path, cause):
    asked.answer = lambda _: Answer((LIES[cause](),))
    run = api.campaign(tmp_path, [DOUBLE], **ONCE)
    assert [x.cause for x in run.failures] == [f"a worker's formula was refused: {cause}"]
    assert not run.results and not stored_jobs(tmp_path)
    asked.answer = lambda _: Answer()
    assert api.campaign(tmp_path).done == 1


def test_a_worker_may_not_give_up_what_the_input_guarantees(asked, tmp_path):
    asked.answer = lambda _: Answer((library_text("shortw/projective/add-and-chord", "x"),))
    assert api.campaign(tmp_path, ["shortw/projective/complete-add"], **ONCE).failures
    complete = api.load_formula("shortw/projective/complete-add")
    asked.answer = lambda _: Answer((anonymous_text(replace(complete, properties=frozenset())),))
    assert api.campaign(tmp_path).failures
    assert not api.campaign(tmp_path, [complete.full_name], allow_exceptions=True, **ONCE).failures


@pytest.mark.parametrize("line", ["", "[]", '{"front": 1, "seconds": 0, "error": ""}'])
def test_an_unreadable_answer_is_a_failed_job(line):
    assert Answer.from_line(line).error


def with_sql(statement):
    def damage(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return damage


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(45056, b"x")), "is damaged"),
        (lambda path: path.write_text("notes\n" * 99), "is damaged"),
        (with_sql("UPDATE formulas SET text = replace(text, ' + ', ' * ')"), "no longer proved"),
        (with_sql("UPDATE formulas SET counts = '1M'"), "another's cost"),
        (with_sql("UPDATE subjects SET text = 'formula'"), "is damaged"),
        (with_sql("PRAGMA user_version = 2"), "has format 2"),
        (with_sql("PRAGMA application_id = 7"), "not a campaign"),
    ],
)
def test_a_damaged_store_is_named_and_left_alone(finished, tmp_path, damage, words):
    path = tmp_path / "campaign.sqlite"
    path.write_bytes((finished[0] / path.name).read_bytes())
    damage(path)
    before = path.read_bytes()
    for use in (api.campaign, lambda folder: api.report([folder])):
        with pytest.raises(InputError, match=words):
            use(tmp_path)
    assert path.read_bytes() == before


def test_a_full_disk_loses_no_job(asked, tmp_path):
    asked.answer = lambda _: Answer()
    api.campaign(tmp_path, [NEGATE], **ONCE)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    size = (tmp_path / "campaign.sqlite").stat().st_size
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot read or write the campaign"):
            api.campaign(tmp_path, seeds=300)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    kept = stored_jobs(tmp_path)
    asked.clear()
    assert api.campaign(tmp_path).done == 300 and kept > 1 and len(asked) == 300 - kept


@pytest.mark.parametrize(
    ("inputs", "options", "words"),
    [
        ([], {}, "no campaign to resume"),
        ([NEGATE], {"cost": ["efb"]}, "did you mean `efd`"),
        ([NEGATE], {"cost": ["s=0.8"]}, "`s` is not an operation"),
        ([NEGATE], {"seeds": 0}, "cannot be 0"),
        ([NEGATE], {"workers": 2, "scheduler": "x"}, "both given"),
    ],
)
def test_a_bad_request_leaves_no_trace(tmp_path, inputs, options, words):
    with pytest.raises(InputError, match=words):
        api.campaign(tmp_path / "c", inputs, **options)
    assert not (tmp_path / "c").exists()


def test_the_atlas_sets_the_best_beside_its_start(finished):
    folder, run = finished
    html = api.report([folder]).html
    assert f"{run.results[0].cost} = <b>{run.results[0].price:g}</b>" in html
    assert "from 3M + 11S + 4D + 4A = 5.2" in html and "efd: 1 cheaper than every input" in html
    assert "<b>D=1</b>" in api.report([folder], cost="D=1").html


def test_the_atlas_joins_inputs_that_do_one_job_and_escapes_their_text(asked, tmp_path):
    mine = tmp_path / "<b>.op"
    mine.write_text(api.convert([replace(api.load_formula(DOUBLE), source="<script>")], "op"))
    asked.answer = lambda _: Answer()
    api.campaign(tmp_path, [mine], **ONCE)
    assert "&lt;script&gt;" in api.report([tmp_path]).html
    api.campaign(tmp_path, ["binary/lopez-dahab/double", NEGATE], **ONCE)
    html = api.report([tmp_path]).html
    assert html.count("<details>") == 2 and "the input double\n" in html


@pytest.mark.full
def test_a_cluster_that_loses_a_worker_gives_the_same_results(finished, tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = "127.0.0.1:0"
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=loopback,
        worker_dashboard_address=loopback,
    ) as cluster:
        with start(tmp_path, DOUBLE, *FLAGS, "--scheduler", cluster.scheduler_address) as process:
            wait_for_a_job(tmp_path, process)
            while not (busy := [x for x in cluster.scheduler.workers.values() if x.processing]):
                assert process.poll() is None
                time.sleep(0.01)
            os.kill(cluster.workers[busy[0].name].pid, signal.SIGKILL)
            assert process.wait() == 0, process.stderr.read()
        assert fronts(tmp_path) == fronts(finished[0])
        assert api.campaign(tmp_path).done == 4
        process = start(tmp_path / "b", DOUBLE, "--scheduler", cluster.scheduler_address)
        wait_for_a_job(tmp_path / "b", process)
    _, said = process.communicate(timeout=120)
    assert process.returncode == 2 and "is gone" in said and "Traceback" not in said, said
