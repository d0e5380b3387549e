"""`--field`: the kernels of a field, and any formulas over it that need no particular curve."""

from collections.abc import Mapping
from pathlib import Path

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import UnmetAssumption
from opgen.codegen.interface import field_exports
from opgen.codegen.lowering.functions import Functions
from opgen.codegen.lowering.structs import PlainStructs
from opgen.codegen.selection.chosen import Proved, read_back, text_of
from opgen.ir.cost import cost_of
from opgen.ir.expression import names_in, value_of
from opgen.ir.formula import Formula
from opgen.ir.notation import format_expression
from opgen.kernels.interface import Kernels
from opgen.low import load
from opgen.verify import require_proof

_ROOTS = Path(__file__).parent / "features" / "roots.low"


def proved_over(over: BareField, given: Formula) -> Proved:
    text = text_of(given)
    formula = read_back(text, given)
    verdict, constants = require_proof(formula), over.constants_for(formula)
    for needed in (x for x in verdict.nonzero if constants.keys() >= set(names_in(x))):
        if not value_of(needed, over.field, constants):
            cause = f"`{formula.name}` needs `{format_expression(needed)}`, which is zero here"
            raise UnmetAssumption(cause, "choose another field or formula", formula.location)
    return Proved(text, formula, constants, verdict, over, cost_of(given))


def exports_of(F: Kernels, formulas: Mapping[str, Proved]) -> dict[str, object]:
    functions = Functions(F, PlainStructs(F))
    exports = {name: functions.of(x) for name, x in formulas.items()} | field_exports(F)
    return exports | {"fe_sqrt_checked": load(_ROOTS, F=F, Element=F.Element).fe_sqrt_checked}
