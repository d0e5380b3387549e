"""Counts the vector instructions of the `ifma` path, and estimates its cycles. It times nothing."""

import sys

from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.kernels.wide.x86 import IFMA
from opgen.library.curves import load_curve
from opgen.low.timing import estimate
from opgen.low.tree import Function

CURVES = ("p256", "p384", "p521", "secp256k1", "bls12-381", "edwards25519", "curve25519")


def main(names: list[str]) -> None:
    print("| Curve | Function | IFMA | All | Longest chain | One after another |")
    print("|---|---|--:|--:|--:|--:|")
    for name in names:
        only = ("xdh" if name.startswith("curve") else "mul_bytes",)
        unit = generate(Request(load_curve(name), only=only)).units.get(IFMA)
        for function in unit.uses if unit else ():
            if isinstance(function, Function) and (
                function.name == "wide_mul"
                or ("rounds of products" in function.doc and "0 rounds" not in function.doc)
            ):
                found = estimate(function)
                fused = sum(n for each, n in found.instructions.items() if "madd52" in each)
                figures = (fused, found.instructions.total(), found.latency, found.issue)
                cells = [name, f"`{function.name}`", *(str(round(x)) for x in figures)]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(CURVES))
