"""Readies a function's body for printing: drops dead code and copies, and places declarations."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from opgen.errors import InputError
from opgen.low import tree
from opgen.low.folding import folded, renewed, substituted
from opgen.low.tree import Assign, Block, Expression, Function, Statement, Variable
from opgen.low.types import Word, is_aggregate

# Copies to drop, each with the variable that goes and the one that takes its place.
Merges = dict[Statement, tuple[Variable, Variable]]


def tidy(function: Function) -> Block:
    body = _without_dead_code(function.body, function.parameters[: function.stores])
    body = _each_block(body, partial(renewed, mentions=_mentions(body, function)))
    body = _each_block(body, partial(_without_copies, mentions=_mentions(body, function)))
    body = _merged(body, _aliases(body) | _needless_snapshots(body))
    body = _merged(body, _handovers(body, function.parameters))
    if not function.stores:  # what it stores into may be another parameter too
        writes, mentions = _write_counts(body), _mentions(body, function)
        reads = Counter({v: n - 1 for v, n in mentions.items() if writes[v] == 1})
        body = _each_block(body, partial(folded, reads=reads))
    return _declared(body, set(function.parameters), _write_counts(body))


def _mentions(body: Block, function: Function) -> Counter[Variable]:
    inside = (v for s in tree.statements(body) for v in _mentioned(s))
    return Counter([*function.parameters, *inside])


def _write_counts(body: Block) -> Counter[Expression]:
    return Counter(tree.root(place) for s in tree.statements(body) for place in s.writes)


def _mentioned(statement: Statement) -> list[Variable]:
    return tree.variables(*statement.reads, *statement.writes)


def _each_block(
    block: Block, change: Callable[[Iterable[Statement]], Iterable[Statement]]
) -> Block:
    def inside(statement: Statement) -> Statement:
        blocks = tuple(_each_block(inner, change) for inner in statement.blocks)
        return replace(statement, blocks=blocks) if blocks else statement

    return tuple(change(map(inside, block)))


def _without_dead_code(body: Block, kept_variables: Iterable[Variable]) -> Block:
    writers: dict[Expression, list[Statement]] = {}
    pending = []
    for statement in tree.statements(body):
        if isinstance(statement, Assign | tree.Store) and not tree.may_fail(statement.reads[0]):
            for place in statement.writes:
                writers.setdefault(tree.root(place), []).append(statement)
        else:
            pending.append(statement)
    pending += (writer for variable in kept_variables for writer in writers.pop(variable, []))
    live = set(pending)
    while pending:
        for variable in _mentioned(pending.pop()):
            pending += (needed := writers.pop(variable, []))
            live.update(needed)

    def kept(statement: Statement) -> bool:
        if isinstance(statement, Assign) and statement.reads == statement.writes:
            return False
        if isinstance(statement, tree.If | tree.For):
            return any(statement.blocks)
        return bool(statement.blocks) or statement in live

    return _each_block(body, lambda block: filter(kept, block))


def _without_copies(block: Iterable[Statement], mentions: Counter[Variable]) -> list[Statement]:
    """Turns `t = e; x = t` into `x = e` and `t = e; return t` into `return e`."""
    result: list[Statement] = []
    for statement in block:
        last = result[-1] if result else None
        reads = statement.reads
        if not (isinstance(last, Assign) and reads and all(r in last.writes for r in reads)):
            result.append(statement)
            continue
        passing = all(isinstance(r, Variable) and mentions[r] == 2 for r in reads)
        if isinstance(statement, Assign) and passing and _can_receive(last, statement.writes[0]):
            source, target = reads[0], statement.writes[0]
            if isinstance(source, Variable) and source.name and not _has_name(target):
                result.append(statement)
                continue
            writes = tuple(target if place is source else place for place in last.writes)
            result[-1] = replace(last, writes=writes)
        elif isinstance(statement, tree.Return) and reads == last.writes and _are_whole(reads):
            result[-1] = replace(statement, reads=last.reads)
        else:
            result.append(statement)
    return result


def _has_name(place: Expression) -> bool:
    return not isinstance(place, Variable) or bool(place.name)


def _are_whole(places: Iterable[Expression]) -> bool:
    return all(isinstance(place, Variable) for place in places)


def _can_receive(statement: Assign, target: Expression) -> bool:
    if len(statement.writes) == 1:
        return True
    return isinstance(target, Variable) and target not in statement.writes


def _copies(block: Iterable[Statement]) -> Iterable[tuple[Statement, Variable, Variable]]:
    """Each `y = x` between variables, with x and y."""
    for statement in block:
        match statement:
            case Assign((Variable() as x,), (Variable() as y,)):
                yield statement, x, y


def _aliases(body: Block) -> Merges:
    """Lets y be x where `y = x` copies a word or a vector and neither ever changes."""
    writes = _write_counts(body)
    return {
        statement: (y, x)
        for statement, x, y in _copies(tree.statements(body))
        if not is_aggregate(x.type) and not y.reassigned and writes[y] == 1
        if x.name and writes[x] <= 1
    }


def _needless_snapshots(body: Block) -> Merges:
    """Lets y be x where `y = x` guards an aggregate against changes that come after y's use."""
    writes = _write_counts(body)
    merges: Merges = {}
    for block in _blocks(body):
        for statement, x, y in _copies(block):
            if not (is_aggregate(x.type) and x.reassigned) or y.reassigned or writes[y] > 1:
                continue
            later = list(tree.statements(block[block.index(statement) + 1 :]))
            uses = [i for i, s in enumerate(later) if y in _mentioned(s)]
            span = later[: max(uses, default=0)]
            is_straight = not any(s.blocks for s in span)
            is_unchanged = all(tree.root(place) is not x for s in span for place in s.writes)
            if uses and is_straight and is_unchanged and isinstance(later[uses[-1]], Assign):
                merges[statement] = (y, x)
    return merges


def _blocks(body: Block) -> list[Block]:
    return [body, *(inner for statement in tree.statements(body) for inner in statement.blocks)]


def _handovers(body: Block, parameters: tuple[Variable, ...]) -> Merges:
    """Lets x be y where `y = x` is the last mention of x and the first of y."""
    first: dict[Variable, Statement] = {}
    last: dict[Variable, Statement] = {}
    for statement in tree.statements(body):
        for variable in _mentioned(statement):
            first.setdefault(variable, statement)
            last[variable] = statement
    merges: Merges = {}
    for block in _blocks(body):
        here = set(block)
        for statement, x, y in _copies(block):
            is_local = x not in parameters and first[x] in here
            if is_local and last[x] is first[y] is statement and (y.name or not x.name):
                merges[statement] = (x, y)
    return merges


def _merged(body: Block, merges: Merges) -> Block:
    renamed: dict[Expression, Expression] = dict(merges.values())

    def rewritten(block: Iterable[Statement]) -> Iterable[Statement]:
        for s in block:
            if s not in merges:
                sides = (s.reads, s.writes)
                reads, writes = (tuple(substituted(x, renamed) for x in side) for side in sides)
                same = (reads, writes) == (s.reads, s.writes)
                yield s if same else replace(s, reads=reads, writes=writes)

    return _each_block(body, rewritten) if merges else body


def _declared(block: Block, known: set[Variable], writes: Counter[Expression]) -> Block:
    """Declares each variable in the innermost block that holds all its mentions."""
    regions: Counter[Variable] = Counter()
    inside = []
    for statement in block:
        own = _mentioned(statement)
        nested = [
            dict.fromkeys(v for s in tree.statements(inner) for v in _mentioned(s))
            for inner in statement.blocks
        ]
        regions.update(2 * own)
        regions.update(v for mentioned in nested for v in mentioned)
        inside.append([*own, *(v for mentioned in nested for v in mentioned)])
    known = set(known)
    result: list[Statement] = []
    for statement, mentioned in zip(block, inside, strict=True):
        counter = statement.writes if isinstance(statement, tree.For) else ()
        fresh = [v for v in dict.fromkeys(mentioned) if v not in known and regions[v] > 1]
        for variable in sorted(fresh, key=lambda v: v in statement.writes):
            if variable not in counter:
                result += _declaration(variable, statement, writes[variable] > 1)
        known.update(fresh)
        blocks = tuple(_declared(inner, known, writes) for inner in statement.blocks)
        result.append(replace(statement, blocks=blocks) if blocks else statement)
    return tuple(result)


def _declaration(variable: Variable, first: Statement, mutable: bool) -> list[Statement]:
    if variable in first.writes:
        return [tree.Declare(variable=variable, mutable=mutable)]
    if not variable.reassigned:
        raise InputError(
            f"`{variable.name or 'a value'}` is used outside the loop or branch that computes it",
            "a list cannot carry values out of one: use an array",
            first.location,
        )
    of = variable.type
    zero = tree.Literal(of, (), 0) if isinstance(of, Word) else tree.Aggregate(of, ())
    return [tree.Declare(variable=variable, mutable=True), Assign((zero,), (variable,))]
