"""Recognises the scalar multiplication that a plan's operations make up."""

from dataclasses import dataclass

from opgen.errors import InputError
from opgen.ir.plan import Operation, Plan


@dataclass(frozen=True)
class Roles:
    """The addition adds `addend` to `total`. It is the addend that doubles, from right to left."""

    doubling: Operation
    addition: Operation
    tripling: Operation | None
    total: str
    addend: str

    @property
    def is_left_to_right(self) -> bool:
        return self.doubling.target == self.total

    @property
    def operations(self) -> list[Operation]:
        return [self.addition, self.doubling, *filter(None, [self.tripling])]


def roles_of(plan: Plan) -> Roles:
    by_multiples = {tuple(n for _, n in op.terms): op for op in plan.operations}
    doubling, addition, tripling = map(by_multiples.get, [(2,), (1, 1), (3,)])
    remedy = (
        "give `Q = 2*Q` and `Q = Q + P`, with or without `Q = 3*Q`; or `R = 2*R` and `Q = Q + R`"
    )
    unknown = InputError(
        f"no scalar multiplication is made of the operations of `{plan.name}`",
        remedy,
        plan.location,
    )
    if not doubling or not addition:
        raise unknown
    addend = next(point for point, _ in addition.terms if point != addition.target)
    roles = Roles(doubling, addition, tripling, addition.target, addend)
    if (
        len(roles.operations) != len(plan.operations)
        or doubling.target not in (roles.total, addend)
        or (tripling and not tripling.target == doubling.target == roles.total)
    ):
        raise unknown
    for operation in plan.operations:
        for before in plan.operations:
            if before.name not in operation.after and not operation == before == addition:
                cause = f"a scalar multiplication runs `{operation.name}` after `{before.name}`"
                raise InputError(cause, "allow it on the `after` line", operation.location)
    return roles
