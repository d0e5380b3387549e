"""Rewrites LaTeX source as the text that it prints. Every line keeps its length."""

import re
import unicodedata
from collections.abc import Callable

_MARK = re.compile(r"[\\$&]|_[0-9{]")
_GREEK = {
    name.capitalize() if letter.isupper() else name: letter
    for letter in map(chr, (*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)))
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
_SYMBOLS = {
    **_GREEK,
    **{f"var{name}": _GREEK[name] for name in ("epsilon", "theta", "phi", "rho", "sigma", "pi")},
    **dict.fromkeys(("gets", "leftarrow", "longleftarrow", "coloneqq"), "←"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    "ell": "ℓ",
    "sqrt": "√",
    "Tr": "Tr",
    "div": "/",
    "ast": "*",
}
_ARGUMENT = r"\{(?>(?:[^{}]|\{[^{}]*\})*)\}"
_LAYOUT = re.compile(
    r"\\(?:begin\{(?:array|alignat\*?|tabular)\}\{[^{}]*\}|begin\{\w+\*?\}(?:\[\w+\])?"
    rf"|(?:end|label|tag|Comment|COMMENT|hspace|caption){_ARGUMENT}"
    r"|(?:left|right|[bB]igg?[lr]?|State|STATE|nonumber|notag|displaystyle)(?![A-Za-z])"
    r"|[][(),;:! ])|\\(?=[{}])"
)
_ROW_END = re.compile(r"\\\\\*?(?:\[[^][]*\])?")
_FONT = re.compile(r"\\(?:math(?:rm|it|sf|tt|bf)|text(?:rm|it|sf)?|operatorname)\{(\w+)\}")
_SCRIPTS = re.compile(r"(\^(?:[0-9]+|\{[^{}]*\}))(_(?:[A-Za-z0-9]|\{[^{}]*\}))")
_GAP = r"(?:\\q?quad(?![A-Za-z])|&)"
_NEXT_COLUMN = re.compile(rf"{_GAP}(?=\s*+[^\s=&;,+*/-]{{1,40}}\s*+&?\s*+(?::?=|←))")
_ALIGNMENT = re.compile(r"&(?=[\s&]*+(?:[-+=←;]|:=|\\cdot|\\times|$))|(?<=[=←])\s*+&|^\s*+&")

_Replacement = Callable[[re.Match[str]], str]


def is_tex(line: str) -> bool:
    return bool(_MARK.search(line))


def without_tex(code: str) -> str:
    """`\\frac`, `\\cdot` and `\\times` are left for the tokenizer, and so is what is not known."""
    code = _SCRIPTS.sub(r"\2\1", code)
    if not is_tex(code):
        return code
    code = _replaced(_ROW_END, ";", code)
    code = _replaced(_LAYOUT, "", code)
    if code.count("$") % 2 == 0:
        code = code.replace("$", " ")
    code = _replaced(_FONT, lambda found: found[1], code)
    code = _replaced(re.compile(r"\\sqrt\[3\]"), "∛", code)
    code = _replaced(re.compile(r"\\([A-Za-z]+)"), lambda f: _SYMBOLS.get(f[1], f[0]), code)
    code = _replaced(_NEXT_COLUMN, ";", code)
    code = _replaced(re.compile(r"\\q?quad(?![A-Za-z])"), "", code)
    return _replaced(_ALIGNMENT, "", code)


def _replaced(pattern: re.Pattern[str], replacement: str | _Replacement, code: str) -> str:
    """Padded on the left, so that a subscript stays beside its letter."""

    def padded(found: re.Match[str]) -> str:
        text = replacement if isinstance(replacement, str) else replacement(found)
        return text.rjust(len(found[0]))

    return pattern.sub(padded, code)
