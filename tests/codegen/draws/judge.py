"""Compiles generated C, and tries it on every point and scalar of a tiny curve."""

import ctypes
import shutil
import subprocess
from itertools import product

NOT_IN_SUBGROUP = 3


class Code:
    def __init__(self, files, curve, folder):
        for name, text in files.items():
            (folder / name).write_text(text)
        compiler = shutil.which("tcc") or "gcc"  # tcc is fifty times as quick
        library = folder / "tiny.so"
        subprocess.run([compiler, "-shared", "-fPIC", "-o", library, folder / "tiny.c"], check=True)
        self.library, self.group = ctypes.CDLL(str(library)), curve.group

    def call(self, name, *arguments):
        """The bytes of its result, or its error code."""
        result = ctypes.create_string_buffer(128)
        status = getattr(self.library, f"tiny_{name}")(result, *arguments)
        return status if status and ("decode" in name or "_bytes" in name) else result.raw

    def encoding(self, point):
        coordinates = self.group.coordinates(point)
        assert coordinates or point == self.group.points[0], "a point of order n is at infinity"
        return bytes([4, *coordinates] if coordinates else [0, 0, 0])

    def encoded(self, stored):
        return self.call("encode", self.call("point_to_affine", stored))[:3]


def judge(code, curve, multiplications):
    group, n = curve.group, curve.order
    neutral, members = group.points[0], group.of_order_dividing(n)
    encodings = {point: code.encoding(point) for point in members}
    for point in set(group.points) - set(members):
        if group.coordinates(point):
            assert code.call("decode", code.encoding(point)) == NOT_IN_SUBGROUP, f"takes {point}"
    for name, point in product(multiplications, members):
        expected = neutral
        for k in range(n + 2):
            result = code.call(name, bytes([k]), encodings[point])
            assert result != NOT_IN_SUBGROUP and result[:3] == encodings[expected], (name, k, point)
            expected = group.add(expected, point)

    affine = {point: code.call("decode", encodings[point]) for point in members}
    stored = {point: code.call("point_from_affine", affine[point]) for point in members}
    # Each result replaces the stored form of its point, so that the scales keep changing.
    for p, q in product(members, repeat=2):
        total, index = group.add(p, q), members.index(q) + members.index(p)
        name = ("point_add", "point_add_vartime")[index % 2]
        mixed = code.call("point_add_affine", stored[p], affine[q])
        result = code.call(name, stored[p], stored[q])
        assert code.encoded(mixed) == code.encoded(result) == encodings[total], (name, p, q)
        assert code.library.tiny_point_equal(stored[p], stored[q]) == (p == q), ("equal", p, q)
        stored[total] = (mixed, result, result)[index % 3]
    for p in members:
        assert code.encoded(code.call("point_double", stored[p])) == encodings[group.add(p, p)], p
        opposite = group.multiply(n - 1, p)
        assert code.encoded(code.call("point_neg", stored[p])) == encodings[opposite], p
        assert code.library.tiny_point_is_neutral(stored[p]) == (p == neutral), p
