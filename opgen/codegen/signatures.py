"""The types of the parameters of `.low` files that are themselves modules."""

from pathlib import Path

from opgen.low import Signature

_LOWERING = Path(__file__).parent / "lowering"
_RECODING = Path(__file__).parent / "algorithms" / "recoding"

Encoding = Signature(_LOWERING / "encoding.low")
Points = Signature(_LOWERING / "points.low")
Scalars = Signature(_LOWERING / "scalar.low")

Ladder = Signature(_RECODING.parent / "ladder" / "ladder.low")
RegisterMachine = Signature(_LOWERING.parent / "small" / "machine.low")
ScalarSplit = Signature(_RECODING.parent / "windows" / "glv_split.low")

ChainRecoder = Signature(_RECODING / "chains.low")
Integers = Signature(_RECODING / "integers.low")
RegularRecoder = Signature(_RECODING / "tau_regular.low")
TauNumbers = Signature(_RECODING / "frobenius.low")
TauRecoder = Signature(_RECODING / "tau_digits.low")
WindowRecoder = Signature(_RECODING / "windows.low")
