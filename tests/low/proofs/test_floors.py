"""Forms in quotients stand for the very integers that the words hold."""

from hypothesis import given, settings
from hypothesis import strategies as st

from opgen.low import i32, u8, u32, u64
from opgen.low.arithmetic import known_operation
from opgen.low.domain import Stuck
from opgen.low.proofs.floors.words import Floors
from opgen.low.proofs.linear import ONE, from_digits

TYPES = (u8, u32, i32, u64)
SYMBOLS = ("+", "-", "*", "<<", ">>", "&", "|", "^", "<", "==")
CONSTANTS = st.sampled_from([0, 1, 2, 3, 5, 7, 8, 31, 255, 2**31, 2**32 - 1, -1, -16, 0x9E3779B9])
STEPS = st.tuples(
    st.sampled_from(SYMBOLS), st.sampled_from(TYPES), st.integers(0, 99), CONSTANTS | st.none()
)


def value_of(form, k, domain):
    """With the one free unknown set to k."""

    def of(unknown):
        if unknown not in domain.quotients._sources:
            return 1 if unknown is ONE else k
        numerator, shift = domain.quotients._sources[unknown]
        return value_of(numerator, k, domain) >> shift

    return sum(c * of(unknown) for unknown, c in form.terms.items())


@settings(max_examples=150)
@given(st.integers(0, 2**70), st.lists(STEPS, min_size=1, max_size=8))
def test_each_operation_agrees_with_that_on_known_words(k, steps):
    domain = Floors()
    words = domain.words_of(domain.quotients.unknown(0, 2**70), u32, 3)
    domain.cases.is_multiple = lambda form, _: value_of(form, k, domain) == 0
    values = [(word, u32.wrap(k >> 32 * i), u32) for i, word in enumerate(words)]

    def converted(entry, to):
        word, known, of = entry
        return to.wrap(word) if type(word) is int else domain.convert(word, of, to), to.wrap(known)

    for symbol, of, index, constant in steps:
        try:
            a, b = converted(values[-1], of), converted(values[index % len(values)], of)
            if constant is not None:
                b = (constant % of.bits if symbol in ("<<", ">>") else of.wrap(constant),) * 2
            known = known_operation(symbol, of, 2)(a[1], b[1])
            word = domain.operate(symbol, of, a[0], b[0])
            form = domain.integer(word)
        except Stuck:
            continue
        assert form.least <= value_of(form, k, domain) == known <= form.most
        values.append((word, known, of))


def test_the_words_of_a_sum_add_up_to_it():
    domain = Floors()
    a, b = (domain.quotients.unknown(0, 2**120) for _ in range(2))
    carry, words = 0, []
    for pair in zip(domain.words_of(a, u32, 4), domain.words_of(b, u32, 4), strict=True):
        x, y = (domain.convert(word, u32, u64) for word in pair)
        total = domain.operate("+", u64, domain.operate("+", u64, x, y), carry)
        words.append(domain.integer(domain.convert(total, u64, u32)))
        carry = domain.operate(">>", u64, total, 32)
    assert from_digits(words, 32) == a + b
    assert words == list(map(domain.integer, domain.words_of(a + b, u32, 4)))
