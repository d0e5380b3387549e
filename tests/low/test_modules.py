"""A `.low` file has only the names that it declares, and the loader enforces its header."""

import pytest

from opgen.errors import InputError
from opgen.low import Signature, load
from opgen.low.evaluator import Evaluator

IMPORTS = "from opgen.low import Word, default, external, macro, parameter, u32\n"


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        path = tmp_path / f"{name}.low"
        path.write_text(IMPORTS + text)
        return path

    return written


def run(definition, *arguments):
    return Evaluator().call(definition.specialise().function, *arguments)


def refusal(*files, **parameters):
    with pytest.raises(InputError) as raised:
        load(*files, **parameters)
    place = raised.value.location
    return f"{place.path.rpartition('/')[2]}:{place.line}: {raised.value.cause}"


SCALE = "K: int = parameter()\ndef scale(x: u32) -> u32:\n    return K * x\n"


def test_parameters_are_given_offered_or_left_to_their_default(write):
    file = write("a", SCALE)
    assert run(load(file, K=3).scale, 5) == 15
    assert run(load(file, offered={"K": 4, "unused": 0}).scale, 5) == 20
    assert run(load(write("b", SCALE.replace("parameter()", "parameter(7)"))).scale, 5) == 35


def test_a_missing_an_extra_and_a_mistyped_parameter_are_refused(write):
    file = write("a", SCALE)
    assert refusal(file) == "a.low:2: the parameter `K` is not given"
    assert refusal(file, K=3, L=4) == "a.low:1: `L` is no parameter of a.low"
    assert refusal(file, K="3") == "a.low:2: `K` is declared as int, and is '3'"


@pytest.mark.parametrize(
    "line",
    ["return tpyo", "y: tpyo = 0", '"A comment on {tpyo}."', "return [tpyo for _ in range(0)]"],
)
def test_an_undeclared_name_is_refused_in_a_branch_that_is_never_taken(write, line):
    file = write("a", f"def f(x: u32) -> u32:\n    if False:\n        {line}\n    return x\n")
    assert refusal(file) == "a.low:4: `tpyo` is not declared"


def test_no_name_leaks_in_from_a_sibling_a_keyword_or_the_language(write):
    first = write("a", SCALE)
    for name in ("scale", "K", "u64"):
        second = write("b", f"COPY = {name}\n")
        assert refusal(first, second, K=3) == f"b.low:2: `{name}` is not declared"


def test_a_relative_import_reads_another_file_with_the_same_keywords(write):
    write("a", SCALE)
    file = write("b", "from .a import scale\ndef f(x: u32) -> u32:\n    return scale(x) + 1\n")
    module = load(file, K=3)
    assert run(module.f, 5) == 16
    assert not hasattr(module, "scale")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("from .a import scael", "a.low does not define `scael`"),
        ("from .a import K", "a.low does not define `K`"),
        ("from .c import scale", "there is no file"),
        ("from .b import scale", "b.low imports itself"),
        ("from opgen.low import u23", "cannot import name 'u23'"),
        ("absent: int = external()", "no file of this module defines `absent`"),
        ("L: int", "neither `parameter()` nor `external()`"),
        ("L = 1; M: int = parameter()", "imports and parameters come first"),
    ],
)
def test_a_faulty_header_is_refused_at_its_line(write, line, cause):
    write("a", SCALE)
    message = refusal(write("b", line + "\n"), offered={"K": 3})
    assert message.startswith("b.low:2: ")
    assert cause in message


def test_an_external_may_be_defined_by_a_later_file(write):
    first = write("a", "K: int = external()\ndef f(x: u32) -> u32:\n    return K * x\n")
    assert run(load(first, write("b", "K = 6\n")).f, 5) == 30
    assert "declared as int" in refusal(first, write("c", "K = u32\n"))


def test_only_a_default_gives_way(write):
    step = "def step(x: u32) -> u32:\n    return x + {}\n"
    twice = "def twice(x: u32) -> u32:\n    return step(step(x))\n"
    usual, better = write("a", "@default\n" + step.format(1) + twice), write("b", step.format(10))
    assert run(load(usual).twice, 0) == 2
    assert run(load(usual, better).twice, 0) == run(load(better, usual).twice, 0) == 20
    assert run(load(usual, step=lambda x: x + 100).twice, 0) == 200
    other = write("c", step.format(3))
    assert refusal(better, other) == "c.low:2: `step` is already defined in b.low"


def test_a_signature_admits_the_modules_of_its_file(write):
    first, second = write("a", SCALE), write("b", "")
    assert isinstance(load(first, K=1), Signature(first))
    assert not isinstance(load(second), Signature(first))
