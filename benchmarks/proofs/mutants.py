"""Kernels with one fault each. None that a test can tell from the original may be proved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import Any

from opgen.kernels.contracts import Contract
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.concrete import counterexample
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.proofs.verdicts import Verdict
from opgen.low import Word, tree
from opgen.low.targets.assembly import Assembly
from opgen.low.tree import Expression, Function, Literal, Statement

_SEARCH = 30_000  # statements, to refute a mutant
_TESTS = 300_000  # statements, to find fault with one that is proved
_NEAR_SYMBOLS = ("+ -", "& | ^", "<< >>", "== !=", "< <=", "> >=", "* +", "^ +")


@dataclass(frozen=True)
class Mutation:
    """One member of one node of a tree gets another value."""

    node: object
    member: str
    value: object
    description: str

    @contextmanager
    def applied(self) -> Iterator[None]:
        """In place, so that every kernel keeps its identity and so its contract."""
        original = getattr(self.node, self.member)
        object.__setattr__(self.node, self.member, self.value)
        try:
            yield
        finally:
            object.__setattr__(self.node, self.member, original)


@dataclass(frozen=True)
class Trial:
    kernel: str
    mutation: str
    verdict: Verdict
    is_falsely_proved: bool


def trial(F: Kernels, rng: Random) -> Trial:
    while True:
        contract = rng.choice(F.contracts)
        if mutation := mutation_of(rng.choice(code_of(F.function(contract))), rng):
            return judge(F, contract, mutation)


def judge(F: Kernels, contract: Contract, mutation: Mutation) -> Trial:
    function = F.function(contract)
    with mutation.applied():
        verdict = Prover(F, search=_SEARCH).finding(contract, function).verdict
        is_false = verdict is Verdict.PROVED and counterexample(F, contract, function, _TESTS)
    return Trial(contract.name, mutation.description, verdict, bool(is_false))


def code_of(
    function: Function, is_left_out: Callable[[Function], object] = lambda _: False
) -> list[Function]:
    """The function, all that it calls, and the instructions of its assembly."""
    found = [function]
    for caller in found:
        for statement in tree.statements(caller.body):
            for x in tree.subexpressions(*statement.reads):
                callee = x.callee if isinstance(x, tree.Call) else None
                if isinstance(callee, Assembly):
                    callee = callee.meaning(tuple(operand.type for operand in x.operands))
                if isinstance(callee, Function) and callee not in found and not is_left_out(callee):
                    found.append(callee)
    return found


def mutation_of(function: Function, rng: Random) -> Mutation | None:
    statements = [statement for statement in tree.statements(function.body) if statement.reads]
    if not statements:
        return None
    statement = rng.choice(statements)
    changes = list(_changes(rng.choice(tree.subexpressions(*statement.reads)), rng))
    changes += _changes_of_statement(statement) if rng.random() < 0.1 else []
    if not changes:
        return None
    node, member, value, what = rng.choice(changes)
    return Mutation(node, member, value, f"{what}, in {function.name} at {statement.location}")


def _changes(x: Expression, rng: Random) -> Iterator[tuple[object, str, object, str]]:
    if isinstance(x, Literal) and isinstance(x.type, Word):
        for n in (x.value + 1, x.value - 1, x.value ^ 1 << rng.randrange(min(x.type.bits, 8))):
            if n >= 0 and x.type.wrap(n) == n:
                yield x, "value", n, f"{x.value} becomes {n}"
    if isinstance(x, tree.Table):
        yield x, "data", _with_flipped_bit(x.data, rng), f"a bit of {x.name} is flipped"
    if isinstance(x, tree.Operation) and len(x.operands) == 2:
        near = {s for group in _NEAR_SYMBOLS if x.symbol in group.split() for s in group.split()}
        for symbol in sorted(near - {x.symbol}):
            yield x, "symbol", symbol, f"`{x.symbol}` becomes `{symbol}`"
    if x.operands:
        i, j = (rng.randrange(len(x.operands)) for _ in range(2))
        operands = list(x.operands)
        if i != j and operands[i].type == operands[j].type:
            operands[i] = operands[j]
            yield x, "operands", tuple(operands), f"operand {j} replaces operand {i}"
        elif not isinstance(operands[i], Literal) and not isinstance(x, tree.Index | tree.Member):
            operands[i] = _zero(operands[i])
            yield x, "operands", tuple(operands), f"operand {i} becomes 0"


def _changes_of_statement(statement: Statement) -> list[tuple[object, str, object, str]]:
    if isinstance(statement, tree.For):
        return [(statement, "descending", not statement.descending, "a loop is reversed")]
    if isinstance(statement, tree.Assign) and len(statement.writes) == 1:
        return [(statement, "reads", (_zero(statement.writes[0]),), "0 is assigned")]
    return []


def _zero(like: Expression) -> Expression:
    of = like.type
    return Literal(of, (), 0) if isinstance(of, Word) else tree.Aggregate(of, ())


def _with_flipped_bit(data: Any, rng: Random) -> Any:
    if isinstance(data, int):
        return data ^ 1 << rng.randrange(max(data.bit_length(), 1))
    i = rng.randrange(len(data))
    return (*data[:i], _with_flipped_bit(data[i], rng), *data[i + 1 :])
