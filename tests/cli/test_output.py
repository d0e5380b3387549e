import os
import subprocess
import sys

import pytest

DOUBLE = "shortw/jacobian/double"


@pytest.mark.parametrize(
    "command", [f"verify {DOUBLE}", "--help", f"convert {DOUBLE} -o /dev/stdout", "show nothing"]
)
def test_a_closed_pipe_is_no_verdict(command):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "opgen", *command.split()]
    assert subprocess.run(words, stdout=writer, stderr=writer).returncode == 141
    os.close(writer)
