"""Draws each row's speed against its fastest peer as an SVG dot plot, on a logarithmic axis."""

from collections.abc import Iterator, Sequence
from html import escape
from math import ceil, floor, log10

from benchmarks.speed.measure import Result
from benchmarks.speed.report import ratio

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 850, 300, 60, 78, 22
_INK, _GRID = "#24292f", "#d8dee4"
_MARKS = {
    "tuned C": '<circle cx="{x}" cy="{y}" r="4" fill="#0969da"/>',
    "Rust": '<circle cx="{x}" cy="{y}" r="6" fill="none" stroke="#bc4c00" stroke-width="1.5"/>',
    "portable C": '<path d="M{x} {y}m0-4l4 4-4 4-4-4z" fill="#8c959f"/>',
    "target": f'<path d="M{{x}} {{y}}m0-8v16" stroke="{_INK}" stroke-width="2"/>',
}


def _label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}">{escape(text)}</text>'


def _speeds(result: Result) -> dict[str, float]:
    peer = result.peers[0]
    portable = next((build for build in result.builds if build.path == "portable"), None)
    builds = {"portable C": portable, "Rust": result.rust, "tuned C": result.c}
    speeds = {mark: peer.cycles / build.cycles for mark, build in builds.items() if build}
    return ({"target": peer.target} if peer.target else {}) | speeds


def _parts(results: Sequence[Result]) -> Iterator[str]:
    logarithms = [log10(speed) for result in results for speed in _speeds(result).values()]
    least, most = floor(min(logarithms)), ceil(max(logarithms) + 0.01)

    def place(speed: float) -> float:
        return round(_LEFT + (log10(speed) - least) / (most - least) * (_WIDTH - _LEFT - _RIGHT), 1)

    yield _label(12, 18, "Times faster than the peer (further right is better)")
    for i, (name, mark) in enumerate(_MARKS.items()):
        yield mark.format(x=_LEFT + 110 * i, y=40) + _label(_LEFT + 110 * i + 12, 40, name)
    for speed in (10.0**exponent for exponent in range(least, most + 1)):
        colour, height = _INK if speed == 1 else _GRID, _ROW * len(results)
        yield f'<path d="M{place(speed)} {_TOP - 6}v{height}" stroke="{colour}"/>'
        yield _label(place(speed), _TOP - 16, f"{speed:g}×", "middle")
    for i, result in enumerate(results):
        y, speeds = _TOP + 6 + _ROW * i, _speeds(result)
        yield _label(_LEFT - 14, y, f"{result.title} against {result.peers[0].name}", "end")
        yield f'<path d="M{_LEFT} {y}H{_WIDTH - _RIGHT}" stroke="{_GRID}" stroke-dasharray="1 3"/>'
        yield from (_MARKS[mark].format(x=place(speed), y=y) for mark, speed in speeds.items())
        yield _label(place(max(speeds.values())) + 12, y, ratio(speeds["tuned C"]))


def chart(results: Sequence[Result]) -> str:
    drawn = [result for result in results if result.peers and result.c]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" '
        f'height="{_TOP + _ROW * len(drawn) + 8}" font-family="sans-serif" font-size="12" '
        f'fill="{_INK}"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *(_parts(drawn) if drawn else ()), "</svg>\n"])
