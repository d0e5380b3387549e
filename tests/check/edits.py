"""A tiny curve, and edits to its generated code."""

import re

from tests.tiny_curves import tiny_curve

CURVE = tiny_curve(239, 1, 4)


def edit(generated, pattern, replacement):
    text, count = re.subn(pattern, replacement, generated.source.read_text(), count=1)
    assert count, pattern
    generated.source.write_text(text)


def opening(function):
    return rf"(\n\w+ tiny_{function}\([^)]*\)\n\{{)"
