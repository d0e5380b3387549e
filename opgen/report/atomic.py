"""What there is to say about a checked plan: as plain data, as JSON and as text."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import combinations, zip_longest
from textwrap import fill

from opgen.dsl.plan_printer import format_contents, format_instruction, format_operation
from opgen.ir.notation import format_equation, format_expression
from opgen.ir.operations import Op
from opgen.ir.plan import SLOT_TYPES, Plan, Table, slot_price
from opgen.search.atomic.search import Packed
from opgen.verify.tables import computed_ahead, table_title
from opgen.words import count_of

HIDES = "The sequence of field-operation types is the same for every scalar, apart from its length."
DOES_NOT_HIDE = (
    "the length, which gives away a weighted count of the point operations",
    "operands that two products share, which collision attacks find in one trace",
    "a square in an M slot",
    "which slots are dummies, since a fault there leaves the result right",
    "the registers' addresses, and the recoding of the scalar",
    "anything from differential attacks",
)

_WIDTH = 100
_COLUMN_HEIGHT = 20


@dataclass(frozen=True)
class Cell:
    """One slot of a table. `value` is its result in the formula's own names, where known."""

    slot: int
    block: int
    type: str
    instruction: str
    value: str
    dummy: bool


@dataclass(frozen=True)
class Grid:
    """One table. Slots, blocks and phases count from 1."""

    title: str
    operation: str
    phase: int
    formula: str
    load: str
    leave: str
    ahead: list[str]
    registers: int
    dummies: int
    shared_operands: list[tuple[int, int]]
    squares_in_products: list[int]
    cells: list[Cell]


def grids(plan: Plan) -> list[Grid]:
    return [_grid(plan, table) for table in plan.tables]


def _grid(plan: Plan, table: Table) -> Grid:
    slots = [(n, x) for n, (pattern, _) in enumerate(plan.blocks(table), 1) for x in pattern]
    cells = [
        Cell(
            slot,
            block,
            letter,
            format_instruction(instruction),
            "" if instruction.meaning is None else format_expression(instruction.meaning),
            instruction.is_dummy,
        )
        for slot, ((block, letter), instruction) in enumerate(
            zip(slots, table.instructions, strict=True), 1
        )
    ]
    squares = (c for c, i in zip(cells, table.instructions, strict=True) if i.op is Op.SQUARE)
    return Grid(
        table_title(plan, table.operation, table.phase),
        table.operation,
        table.phase + 1,
        table.formula,
        format_contents(table.loads),
        format_contents(table.leaves),
        [format_expression(value) for value in computed_ahead(plan, table)],
        plan.registers(table),
        table.dummies,
        shared_operands(table),
        [cell.slot for cell in squares if cell.type == "M"],
        cells,
    )


def shared_operands(table: Table) -> list[tuple[int, int]]:
    """The pairs of products, squares and cubes, dummies included, that read the same value."""
    written_in: dict[object, int] = {}
    reads: dict[int, set[tuple[object, int]]] = {}
    for slot, instruction in enumerate(table.instructions, 1):
        if instruction.op in (Op.MUL, Op.SQUARE, Op.CUBE):
            reads[slot] = {(x, written_in.get(x, 0)) for x in instruction.operands}
        written_in[instruction.target] = slot
    return [(a, b) for a, b in combinations(reads, 2) if reads[a] & reads[b]]


def assumptions(plan: Plan) -> list[str]:
    stored = plan.representation
    return [format_equation(x) for x in (*stored.constants.assumptions, *stored.conditions)]


def weights(plan: Plan) -> dict[str, float]:
    used = "".join(plan.patterns)
    return {slot: float(slot_price(plan.costs, slot)) for slot in SLOT_TYPES if slot in used}


def summary(plan: Plan) -> list[tuple[str, str]]:
    """Labelled lines that describe the whole packing."""
    counts = plan.block_counts
    prices = ", ".join(f"{slot} = {price:g}" for slot, price in weights(plan).items())
    lines = [
        ("patterns" if len(plan.patterns) > 1 else "pattern", ", then ".join(plan.patterns)),
        (
            "blocks",
            ", ".join(
                f"{op.name} ({format_operation(op)}) {counts[op.name]}" for op in plan.operations
            ),
        ),
        (
            "cost per bit",
            f"{float(plan.cost_per_bit):.3f}M, with {prices}; subtraction {plan.subtraction}",
        ),
        ("points", ", ".join(f"{p} in {system.name}" for p, system in plan.representation.points)),
        ("assumes", ", ".join(assumptions(plan))),
        ("registers", str(max(map(plan.registers, plan.tables)))),
        ("checked", "values by proof, slot types, register lifetimes"),
    ]
    return [line for line in lines if line[1]]


def optimality(packed: Packed) -> str:
    """Says "optimal" only if every cheaper candidate was refuted."""
    if packed.is_optimal:
        rest = f", and the solver refuted the other {packed.refuted}" if packed.refuted else ""
        why = f"counting rules out {'most' if rest else 'all'} cheaper candidates{rest}"
        return f"optimal for these formulas and limits ({packed.scope}): {why}"
    return (
        f"the best found; cheaper candidates, from {float(packed.lower_bound):.3f}M, are not "
        f"settled. A higher `--effort` may settle them ({packed.scope})"
    )


def as_json(plan: Plan, packed: Packed | None) -> dict[str, object]:
    """`packed` is the search that found the plan, if there was one."""
    return {
        "plan": plan.name,
        "patterns": list(plan.patterns),
        "blocks": plan.block_counts,
        "cost_per_bit": round(float(plan.cost_per_bit), 6),
        "optimal": bool(packed and packed.is_optimal),
        "lower_bound": round(float(packed.lower_bound), 6) if packed else None,
        "limits": packed.scope if packed else None,
        "subtraction": str(plan.subtraction),
        "weights": weights(plan),
        "points": {point: system.name for point, system in plan.representation.points},
        "assumes": assumptions(plan),
        "registers": max(map(plan.registers, plan.tables)),
        "tables": [asdict(grid) for grid in grids(plan)],
        "faults": [],
        "hides": HIDES,
        "does_not_hide": list(DOES_NOT_HIDE),
    }


def as_text(plan: Plan, packed: Packed | None) -> str:
    facts = [*summary(plan), *([("search", optimality(packed))] if packed else [])]
    lines = [f"{plan.name}: {plan.title}" if plan.title else plan.name]
    lines += [_labelled(label, text) for label, text in facts]
    for grid in grids(plan):
        lines += ["", *_grid_lines(grid)]
    lines += ["", fill(f"{HIDES} That is all: the code is not constant-time. It shows", _WIDTH)]
    return "\n".join([*lines, *(f"  - {leak}" for leak in DOES_NOT_HIDE)]) + "\n"


def _labelled(label: str, text: str) -> str:
    return fill(text, _WIDTH, initial_indent=f"  {label:14}", subsequent_indent=" " * 16)


def notes(grid: Grid) -> list[tuple[str, str]]:
    dummies = count_of(grid.dummies, "dummy", "dummies")
    lines = [
        ("formula", grid.formula),
        ("takes ahead", ", ".join(grid.ahead)),
        ("uses", f"{count_of(grid.registers, 'register')}, {dummies}"),
        ("same operand", " ".join(f"({a},{b})" for a, b in grid.shared_operands) or "none"),
        ("square in M", ", ".join(map(str, grid.squares_in_products))),
    ]
    return [line for line in lines if line[1]]


def halves(grid: Grid) -> list[list[Cell]]:
    """One column, or two as in the thesis; a column ends with a block where it can."""
    blocks, cells = grid.cells[-1].block, grid.cells
    if len(cells) <= _COLUMN_HEIGHT:
        return [cells]
    first = (
        sum(2 * cell.block <= blocks + 1 for cell in cells) if blocks > 1 else (len(cells) + 1) // 2
    )
    return [cells[:first], cells[first:]]


def _grid_lines(grid: Grid) -> Iterator[str]:
    yield grid.title
    yield _labelled("load", grid.load)
    columns = [_column(cells) for cells in halves(grid)]
    width = max(map(len, columns[0]))
    for left, *right in zip_longest(*columns, fillvalue=""):
        yield f"  {left:{width}}  {''.join(right)}".rstrip()
    yield _labelled("leave", grid.leave)
    yield from (_labelled(label, text) for label, text in notes(grid))


def _column(cells: list[Cell]) -> list[str]:
    width = max(len(cell.instruction) for cell in cells)
    lines = []
    for cell in cells:
        lines += [""] * (cell is not cells[0] and cell.block != cells[cells.index(cell) - 1].block)
        remark = "(dummy)" if cell.dummy else cell.value
        lines.append(f"{cell.slot:3} {cell.type}  {cell.instruction:{width}}  {remark}".rstrip())
    return lines
