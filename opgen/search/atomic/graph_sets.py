"""Prepares each set of formulas for the solver: its graphs, and their counting bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from opgen.ir.plan import Plan
from opgen.search.atomic.counts import Counts, least_counts
from opgen.search.atomic.formula_sets import FormulaSet, Implementation, formula_sets
from opgen.search.atomic.graph import Graph, build_graph, with_ahead
from opgen.verify import require_proof


@dataclass(frozen=True, eq=False)
class GraphSet:
    """`early` lists the nodes that each operation may take from the one before it.

    `narrow` is the same formulas with signs as its only freedom, which is far quicker to pack.
    """

    formula_set: FormulaSet
    graphs: Mapping[str, Graph]
    needs: Mapping[str, Sequence[Counts]]
    early: Mapping[str, Sequence[int]]
    narrow: "GraphSet | None" = None


def graph_sets(plan: Plan, ahead: int) -> list[GraphSet]:
    @cache
    def prepared(implementation: Implementation) -> tuple[Graph, Graph, list[Counts]]:
        require_proof(implementation.formula)
        graph = build_graph(implementation, plan, regroup=True)
        return graph, build_graph(implementation, plan, regroup=False), least_counts(graph)

    def graph_set(formula_set: FormulaSet) -> GraphSet:
        own = {
            implementation.operation.name: prepared(implementation)
            for implementation in formula_set.implementations
        }
        graphs = {name: graph for name, (graph, _, _) in own.items()}
        early: dict[str, list[int]] = {}
        for operation in plan.operations:
            graph = own[operation.name][0]
            # An operation that may follow itself would only hand its own work on to itself.
            is_helped = operation.name not in operation.after
            early[operation.name] = list(graph.early_values(ahead)) if is_helped else []
            for before in operation.after if early[operation.name] else ():
                graphs[before] = with_ahead(graphs[before], graph, ahead)
        needs = {name: counts for name, (_, _, counts) in own.items()}
        plain = {name: graph for name, (_, graph, _) in own.items()}
        narrow = GraphSet(formula_set, plain, needs, dict.fromkeys(plain, ()))
        return GraphSet(formula_set, graphs, needs, early, narrow)

    return [graph_set(formula_set) for formula_set in formula_sets(plan)]


def resting(plan: Plan, graph_set: GraphSet, operation: str) -> int:
    """The registers that hold the points which an operation leaves alone."""
    stored, target = graph_set.formula_set.representation, plan.operation(operation).target
    return sum(len(stored.variables(point)) for point in plan.moving_points if point != target)
