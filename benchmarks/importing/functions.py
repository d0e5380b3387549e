"""Where each function stands in its crate, what its calls mean, and what it claims."""

from dataclasses import dataclass

CRATES = {"blst": "0.3.17", "secp256k1-sys": "0.14.1", "crrl": "0.9.0", "bls12_381": "0.8.0"}


@dataclass(frozen=True)
class Function:
    crate: str
    file: str
    name: str
    operations: tuple[str, ...] = ()
    lines: str = ""
    claim: str = ""  # a formula that calls the function as `{f}`, if it works on points
    is_in_macro: bool = False


def _claim(space: str, claim: str, assumed: str, call: str) -> str:
    model, coordinates = space.split("/")
    lines = (f"claim {claim}", f"assume {assumed}", call)
    return f"use {model}\nformula checked on {coordinates}:\n" + "".join(
        f"    {x}\n" for x in lines
    )


def _double(space: str, assumed: str) -> str:
    return _claim(space, "P3 = 2*P1", assumed, "X3, Y3, Z3 = {f}(X1, Y1, Z1)")


def _add(space: str, assumed: str) -> str:
    return _claim(space, "P3 = P1 + P2", assumed, "X3, Y3, Z3 = {f}(X1, Y1, Z1, X2, Y2, Z2)")


def _blst(field: str) -> tuple[str, ...]:
    meanings = {"add": "a + b", "sub": "a - b", "mul": "a*b"}
    unary = {"sqr": "a^2", "mul_by_3": "3*a", "mul_by_8": "8*a", "mul_by_u_plus_1": "xi*a"}
    return (
        *(f"{name}_{field}(out, a, b) = {meaning}" for name, meaning in meanings.items()),
        *(f"{name}_{field}(out, a) = {meaning}" for name, meaning in unary.items()),
        f"lshift_{field}(out, a, n) = 2^n*a",
        "vec_copy(out, a, _) = a",
    )


_SECP = "rustsecp256k1_v0_14_"
_SECP_FILE = "depend/secp256k1/src/group_impl.h"
_SECP_CALLS = (
    f"{_SECP}fe_mul_int(out, n) = n*out",
    f"{_SECP}fe_half(out) = out/2",
    f"{_SECP}fe_negate(out, a, _) = -a",
)
_CRRL = (
    *(f"mul{n}(a) = {n}*a" for n in (2, 3, 8, 16, 21)),
    *("add_noreduce(a, b) = a + b", "sub_noreduce(a, b) = a - b", "mul2_noreduce(a) = 2*a"),
)
_XI = ("mul_by_nonresidue(a) = xi*a",)
_TOWER = "blst/src/fp12_tower.c"
_JACOBIAN, _PROJECTIVE = "shortw/jacobian", "shortw/projective"
_MIXED = "X3, Y3, Z3 = {f}(X1, Y1, Z1, X2, Y2)"
_EXTENDED = "T3, X3, Y3, Z3 = {f}(T1, X1, Y1, Z1, T2, X2, Y2, Z2)"

# This one goes back into a copy of its crate.
WRITTEN_BACK = Function("bls12_381", "src/pairings.rs", "doubling_step")

FUNCTIONS = (
    Function(
        "blst",
        "blst/src/e1.c",
        "POINTonE1_double",
        _blst("fp"),
        "",
        _double(_JACOBIAN, "a = 0"),
        True,
    ),
    Function("blst", _TOWER, "mul_fp6:197", _blst("fp2")),
    Function("blst", _TOWER, "mul_by_xy0_fp6:450", _blst("fp2")),
    Function("blst", "blst/src/pairing.c", "line_dbl", _blst("fp2")),
    Function(
        "secp256k1-sys",
        _SECP_FILE,
        f"{_SECP}gej_double",
        _SECP_CALLS,
        "476-490",
        _double(_JACOBIAN, "a = 0"),
    ),
    Function(
        "secp256k1-sys",
        _SECP_FILE,
        f"{_SECP}gej_add_var",
        _SECP_CALLS,
        "545-552,566,570-585",
        _add(_JACOBIAN, "a = 0"),
    ),
    Function("crrl", "src/p256.rs", "set_add", _CRRL, "", _add(_PROJECTIVE, "a = -3, B = b")),
    Function(
        "crrl", "src/secp256k1.rs", "set_double", _CRRL, "", _double(_PROJECTIVE, "a = 0, b = 7")
    ),
    Function(
        "crrl",
        "src/ed25519.rs",
        "set_add",
        _CRRL,
        "",
        _claim("twisted-edwards/extended", "P3 = P1 + P2", "a = -1, D2 = 2*d", _EXTENDED),
    ),
    Function("crrl", "src/jq255e.rs", "set_add", _CRRL),
    Function(
        "bls12_381", "src/g1.rs", "double:638", (), "639-664", _double(_PROJECTIVE, "a = 0, b = 4")
    ),
    Function(
        "bls12_381",
        "src/g1.rs",
        "add_mixed",
        (),
        "716-749",
        _claim(_PROJECTIVE, "P3 = P1 + P2", "a = 0, b = 4, Z2 = 1", _MIXED),
    ),
    Function("bls12_381", "src/fp6.rs", "square", _XI),
    WRITTEN_BACK,
)
