"""What the oldest supported Python gets wrong, whichever one runs the tests."""

import re
from pathlib import Path

import opgen


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12's 3.11.2 mismatches `(?:x)*+`. Write `(?>(?:x)*)`, which means the same."""
    files = Path(opgen.__file__).parent.rglob("*.py")
    assert [f.name for f in files if re.search(r"\)[*+?]\+", f.read_text(encoding="utf-8"))] == []
