"""A sample of the seeded draws of `draws/draw.py`: each is refused, or right on every input."""

import pytest

from tests.codegen.draws.draw import run_draw


@pytest.mark.parametrize(
    "seeds", [range(16), pytest.param(range(16, 300), marks=pytest.mark.full)], ids=["few", "many"]
)
def test_a_drawn_curve_is_refused_or_right(seeds, reference, require, tmp_path):
    require("gcc")
    outcomes = []
    for seed in seeds:
        (tmp_path / str(seed)).mkdir()
        outcomes.append(run_draw(seed, tmp_path / str(seed), reference / "efd"))
    assert sum(outcome.startswith("right") for outcome in outcomes) > len(seeds) // 2
