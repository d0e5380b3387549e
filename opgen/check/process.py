"""A running program that answers on its standard output, and is stopped if it hangs."""

import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from opgen.errors import CheckError

PATIENCE_SECONDS = 300.0
_LONGEST_LOG = 2000


class Process:
    def __init__(self, command: Sequence[str | Path]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - `close` closes it
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log)
        self._asked_at: float | None = None
        self._has_hung = False
        self._known = 0
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()
        self._log.close()

    @property
    def log(self) -> str:
        """What it has written to standard error."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def news(self) -> str:
        """The part of the log that this has not yet given."""
        self._log.seek(self._known)
        data = self._log.read()
        self._known += len(data)
        return data.decode(errors="replace")

    def exchange(self, name: str, request: bytes, length: int) -> bytes:
        """A reply of this length. `name` says in an error what was asked for."""
        to, source = self._process.stdin, self._process.stdout
        assert to and source
        self._asked_at, reply = time.monotonic(), b""
        with suppress(OSError):  # it has stopped, and its status says why
            to.write(request)
            to.flush()
            reply = source.read(length)
        if len(reply) < length:
            raise CheckError(self._end(name))
        self._asked_at = None
        return reply

    def _end(self, name: str) -> str:
        status = self._process.wait()
        if self._has_hung:
            return f"`{name}` did not return in {PATIENCE_SECONDS:g} s"
        how = next((each.name for each in signal.Signals if each == -status), f"status {status}")
        return f"the program stopped in `{name}`, with {how}\n{self.log[:_LONGEST_LOG]}".strip()

    def _watch(self) -> None:
        while not self._closed.wait(PATIENCE_SECONDS / 100):
            asked_at = self._asked_at
            if asked_at is not None and time.monotonic() - asked_at > PATIENCE_SECONDS:
                self._has_hung = True
                self._process.kill()
