from random import Random

import pytest

from opgen.algebra.instances import Sampler
from opgen.algebra.judge import judge
from opgen.library.inputs import load_formulas


@pytest.mark.parametrize("stride", [5, pytest.param(1, marks=pytest.mark.full)])
def test_efd_formulas_pass_on_random_instances(reference, stride):
    formulas = load_formulas([str(reference / "efd")])
    assert len(formulas) == 508
    for formula in formulas[::stride]:
        assert judge(Sampler(formula, Random(0)).instance()) is None, formula.full_name
