import pytest

from opgen.errors import InputError
from opgen.library.curves import load_curve
from opgen.report.catalogue import show

ALIASES = {"secp256r1": "p256", "prime256v1": "p256", "NIST P-384": "p384", "sect233k1": "k233"}
ALIASES |= {"sect163r2": "b163", "ansit571r1": "b571", "Ed448": "edwards448", "K-283": "k283"}
ALIASES |= {"BLS12_381": "bls12-381", "alt_bn128": "bn254", "brainpoolP256r1": "brainpoolp256r1"}
OTHER_CURVES = """secp224k1 secp192r1 sect163r1 sect239k1 prime239v1 P-192 brainpoolP256t1 ss139
    brainpoolP384r1 secq256k1 Wei25519 E-521 BLS12-377 BLS24-381 bn256 curve41417 frp256v1 oef31"""


def test_curves_answer_to_the_standards_names():
    assert {name: load_curve(name).name for name in ALIASES} == ALIASES


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("secp265k1", "secp256k1"), ("sec256r1", "secp256r1"), ("edward25519", "edwards25519")],
)
@pytest.mark.parametrize("read", [load_curve, show])
def test_a_slip_gets_a_suggestion(read, typed, meant):
    with pytest.raises(InputError, match=f"did you mean `{meant}`"):
        read(typed)


@pytest.mark.parametrize("read", [load_curve, show])
def test_a_suggestion_never_leads_to_another_curve(read):
    for name in OTHER_CURVES.split():
        with pytest.raises(InputError) as caught:
            read(name)
        meant = caught.value.remedy.partition("did you mean `")[2].removesuffix("`?")
        with pytest.raises(InputError):
            load_curve(meant)
