from opgen.words import count_of


def test_only_one_is_singular():
    assert [count_of(n, "point") for n in (0, 1, 2)] == ["0 points", "1 point", "2 points"]
    assert [count_of(n, "dummy", "dummies") for n in (1, 2)] == ["1 dummy", "2 dummies"]
