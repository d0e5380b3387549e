"""Gives a scalar multiplication its verdict: by a proof, or else by a search for a bad scalar."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from random import Random

from opgen.algebra.group import Point as CurvePoint
from opgen.codegen.lowering.context import Context
from opgen.codegen.proofs.domain import Multiples
from opgen.codegen.proofs.multiples import Multiple
from opgen.codegen.proofs.points import Point
from opgen.kernels.contracts import Kind
from opgen.kernels.proofs.verdicts import Finding, Verdict
from opgen.kernels.reference import ReferenceField
from opgen.low import u8, u32
from opgen.low.domain import Failed, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.floors.words import Floors
from opgen.low.proofs.linear import from_digits, linear
from opgen.low.storage import from_stored, to_stored
from opgen.low.tree import Function


def judge_multiplication(context: Context, name: str, function: Function) -> Finding:
    """For every k below n, and every P in the subgroup, the neutral element too."""
    domain, n = Multiples(context), context.curve.order
    Affine, k = context.structs.Affine, domain.quotients.unknown(0, n - 1)
    scalar = (domain.words_of(k, u32, context.scalars.WORDS),)

    def prove() -> None:
        for domain.group.is_trivial in (False, True):
            for _ in domain.each_case():
                P = Point(Affine, Multiple(linear(1)))
                product = domain.group.point(
                    Affine, domain.evaluator.call(function, scalar, P.parts)
                )
                if product.multiple is None:
                    raise product.fault or Stuck("its result is no point")
                if not domain.group.is_neutral(product.multiple.plus(Multiple(k), -1)):
                    raise Stuck("its result may be another multiple of P")

    def fault(k: int) -> str:
        return fault_of_multiplication(context, function, k, domain.group.is_trivial)

    def suspects() -> Iterable[int | None]:
        return [domain.cases.example(k), *(range(n) if n < 256 else (0, 2, n - 1))]

    found = Finding(name, context.F.path.name, Verdict.PROVED)
    return _judged(found, function, prove, suspects, fault)


def try_multiplication(context: Context, name: str, function: Function) -> Finding:
    """For a loop that is known to be beyond the proof."""
    n, reason = context.curve.order, "its loop is beyond the prover, and was run on some scalars"
    found = Finding(name, context.F.path.name, Verdict.TESTED, reason)
    scalars = (0, n - 1, Random(0).randrange(n))
    return _searched(found, scalars, partial(fault_of_multiplication, context, function))


def judge_reduction(context: Context, name: str, function: Function) -> Finding:
    """From the bytes that every multiplication takes, to a k below n."""
    S, n, domain = context.scalars, context.curve.order, Floors()
    given = domain.quotients.unknown(0, 256**S.BYTES - 1)

    def prove() -> None:
        data = domain.words_of(given, u8, S.BYTES)[::-1]
        for _ in domain.each_case():
            (words,) = domain.evaluator.call(function, data)
            k = from_digits(map(domain.integer, words), u32.bits)
            if not domain.cases.is_multiple(k - given, n):
                raise Stuck("its result may differ from the scalar modulo n")
            if not domain.cases.is_zero(domain.quotients.floor(k - n, 32 * S.WORDS) + 1):
                raise Stuck("its result may not be below n")

    def fault(k: int) -> str:
        result = Evaluator().call(function, tuple(k.to_bytes(S.BYTES)))
        return "" if to_stored(S.Scalar, result) == k % n else "its result is wrong"

    found = Finding(name, context.F.path.name, Verdict.PROVED)
    if S.BYTES == 1:  # trying each is quicker than tables over its bits
        return _searched(found, range(256), fault)
    return _judged(found, function, prove, lambda: [domain.cases.example(given), given.most], fault)


def _judged(
    found: Finding,
    function: Function,
    prove: Callable[[], None],
    suspects: Callable[[], Iterable[int | None]],
    fault: Callable[[int], str],
) -> Finding:
    try:
        prove()
        return found
    except (Stuck, Failed) as error:
        stuck = error if isinstance(error, Stuck) else Stuck("it may fail")
    trace = stuck.trace or [x.location for x in function.body if x.location][-1:]
    found = replace(found, verdict=Verdict.UNDECIDED, reason=stuck.reason, trace=tuple(trace))
    return _searched(found, suspects(), fault)


def _searched(
    found: Finding, scalars: Iterable[int | None], fault: Callable[[int], str]
) -> Finding:
    for k in dict.fromkeys(x for x in scalars if x is not None):
        try:
            wrong = fault(k)
        except (Stuck, Failed):
            wrong = "it cannot run"
        if wrong:
            reason = "; ".join(filter(None, [found.reason, f"on this scalar, {wrong}"]))
            return replace(found, verdict=Verdict.REFUTED, reason=reason, counterexample=(k,))
    return found


def fault_of_multiplication(
    context: Context, function: Function, k: int, is_neutral: bool = False
) -> str:
    """What a run in the reference arithmetic shows, on the generator or the neutral element."""
    curve, field = context.curve, ReferenceField(context.F)
    P: CurvePoint = curve.group.neutral if is_neutral else curve.generator
    evaluator, count = Evaluator(field), len(curve.generator)
    stored = evaluator.constant(context.structs.Affine, context.structs.affine_data(P))
    result = evaluator.call(function, from_stored(context.scalars.Scalar, k), stored)
    coordinates = tuple(field.meaning(Kind.ELEMENT, x) for x in result[:count])
    if (None if any(result[count:]) else coordinates) == curve.group.multiply(k, P):
        return ""
    return f"its result for {'the neutral element' if is_neutral else 'the generator'} is wrong"
