"""Where jobs run: in processes on this machine, or on a Dask cluster."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from queue import SimpleQueue

from opgen.campaign.jobs import Answer, Job, run_job
from opgen.errors import InputError

_CONNECT_SECONDS = 10
_SPARE_WORKERS = 8  # an adaptive cluster grows only if jobs are waiting


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Job], Future[Answer]]
    count: Callable[[], int]  # a cluster may grow


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    processes = [_Process() for _ in range(count)]
    idle: SimpleQueue[_Process] = SimpleQueue()
    for process in processes:
        idle.put(process)

    def ask(job: Job) -> Answer:
        process = idle.get()
        try:
            # A worker may die through no fault of its job, so that gets a second try.
            return process.ask(job) or process.ask(job) or Answer(error="its worker died twice")
        finally:
            idle.put(process)

    with ThreadPoolExecutor(count) as threads:
        try:
            yield Workers(lambda job: threads.submit(ask, job), lambda: count)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for process in processes:
                process.retire()


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
    """Dask itself gives the job of a worker that died to another."""
    try:
        from distributed import Client
    except ModuleNotFoundError:
        remedy = "install it: `pip install distributed`"
        raise InputError("`--scheduler` needs Dask, which is missing", remedy) from None
    # It logs tracebacks for a lost connection, which has a message of its own here.
    for name in "distributed", "distributed.client":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        remedy = "give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
        raise InputError(f"no Dask scheduler answers at `{address}`", remedy) from None
    executor = client.get_executor(pure=False)
    remedy = "start it, and run the campaign again; finished jobs are kept"
    lost = InputError(f"the Dask scheduler at `{address}` is gone", remedy)

    def submit(job: Job) -> Future[Answer]:
        answer: Future[Answer] = Future()

        def pass_on(sent: Future[str]) -> None:
            if sent.cancelled():
                answer.set_exception(lost)
            elif error := sent.exception():
                answer.set_result(Answer(error=f"its worker failed: {type(error).__name__}"))
            else:
                answer.set_result(Answer.from_line(sent.result()))

        if client.status != "running":
            raise lost
        executor.submit(run_job, job.as_line()).add_done_callback(pass_on)
        return answer

    def count() -> int:
        try:
            return len(client.nthreads()) + _SPARE_WORKERS
        except (OSError, RuntimeError):
            raise lost from None

    with closing(client):
        yield Workers(submit, count)


class _Process:
    """Unlike a pool of `multiprocessing`, it dies alone, and never runs the caller's script."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[str] | None = None
        self._is_retired = False

    def ask(self, job: Job) -> Answer | None:
        """None if the process died."""
        if self._is_retired:
            return None
        child = self._child = self._child or subprocess.Popen(
            [sys.executable, "-P", "-m", "opgen.campaign.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # Ctrl-C is for the campaign alone
        )
        assert child.stdout
        with suppress(OSError, ValueError):
            print(job.as_line(), file=child.stdin, flush=True)
            if (line := child.stdout.readline()).endswith("\n"):
                return Answer.from_line(line)
        self._end()
        return None

    def retire(self) -> None:
        self._is_retired = True
        self._end()

    def _end(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:
                child.kill()
