"""Lists what programs may rely on, one fact to a line. Later versions may only add facts.

`python PATH/surface.py`, run in a checkout of a release, prints that release's list.
"""

import hashlib
import inspect
import json
import re
import tempfile
import typing
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

from opgen import api
from opgen.cli.main import app

DOUBLE = "shortw/jacobian/double"
TINY = {"field": {"p": 101}, "a1": 0, "a2": 0, "a3": 0, "a4": 38, "a6": 70}
TINY |= {"order": 97, "cofactor": 1, "generator": [0, 26]}
WITH_JSON = [
    *(f"list {kind}" for kind in ("formulas", "curves", "algorithms", "models", "plans")),
    "show k163",
    f"verify {DOUBLE} wrong.op absent.op",
    f"cost {DOUBLE} absent.op",
    f"optimize {DOUBLE} --without walk,polish --front",
    f"fuse {DOUBLE} {DOUBLE} --without walk,polish",
    f"schedule {DOUBLE} --multipliers 2",
    "atomic a-minus-3 --pattern SANAMA --blocks 4:6 --ahead 1",
    "generate --curve tiny.json --only mul_bytes --limb-bits 32 -o out",
    "check out",
    "bench out --seconds 0.001",
    "bench --calibrate out --seconds 0.001",
    "vendor kept --curve tiny.json --only fe_add",
]
# The keys of these are names from the input.
OPEN_TABLES = {"load", "inputs", "outputs", "counts", "operations", "seconds"}
FURTHER_OUTPUTS = [
    "b163:c:algorithms=halve-and-add",
    "b163:rust:algorithms=parallel-halve:threads",
    "b163:c:algorithms=parallel-halve:threads",
    "k163:c:algorithms=tau-window,ladder",
    "oef7:c:algorithms=cyclic-window",
    "p256:c:algorithms=atomic",
    "p256:c:algorithms=double-base",
    "p256:rust:algorithms=wnaf",
    "p256:c:limb_bits=32",
    "ss17:c:pairing",
    "ss97:rust:pairing",
    "t127-minus:c:algorithms=third-and-add",
]


def flags():
    for name, command in get_command(app).commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        yield from (f"{name} argument {n}, nargs {p.nargs}" for n, p in enumerate(arguments))
        for option in (p for p in command.params if p not in arguments):
            for spelling in option.opts:
                yield f"{name} {spelling}{'' if option.is_flag else ' VALUE'}"
                if not option.required:
                    yield f"{name} {spelling} is by default {option.default or None}"
                if option.multiple:
                    yield f"{name} {spelling} may be repeated"


def json_keys():
    def keys(value, path):
        if value is not None:
            yield f"{path} is {'float' if type(value) is int else type(value).__name__}"
        if isinstance(value, list):
            yield from (key for item in value for key in keys(item, f"{path}[]"))
        elif isinstance(value, dict) and path.rpartition(".")[2] not in OPEN_TABLES:
            yield from (key for name, x in value.items() for key in keys(x, f"{path}.{name}"))

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("tiny.json").write_text(json.dumps(TINY))
        Path("wrong.op").write_text(
            "use shortw\nformula wrong on affine:\n claim P3 = -P1\n x3 = x1\n y3 = y1\n"
        )
        for command in WITH_JSON:
            words = command.split()
            printed = CliRunner().invoke(app, [*words, "--json"], catch_exceptions=False).stdout
            yield from keys(json.loads(printed), words[0])


def python_names():
    for name in api.__all__:
        yield name
        value = getattr(api, name)
        if not (inspect.isfunction(value) or name == "Order"):
            continue
        for n, parameter in enumerate(inspect.signature(value).parameters.values()):
            if parameter.kind is parameter.VAR_KEYWORD:
                (group,) = typing.get_args(parameter.annotation)
                yield from (f"{name} may be given {key}" for key in typing.get_type_hints(group))
                continue
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                yield f"{name} takes {parameter.name} at {n}"
            if parameter.default is not parameter.empty:
                yield f"{name} may be given {parameter.name}"


def library_names():
    for kind in ("algorithms", "models", "plans"):
        for item in api.list_items(kind):
            yield f"{kind} {item['name']}"
            yield from (f"{kind} {item['name']} {name}" for name in item.get("coordinates", ()))
    for item in api.list_items("curves"):
        entries = json.loads(api.show(item["name"]))
        group = json.dumps([entries[key] for key in ("field", "order", "generator")])
        yield f"curves {item['name']} {hashlib.sha256(group.encode()).hexdigest()[:8]}"
    for item in api.list_items("formulas"):
        parts = item["name"].split("/")
        for end in ("/".join(parts[n:]) for n in range(len(parts))):
            with suppress(api.InputError):
                if api.load_formula(end).full_name == item["name"]:
                    yield f"formulas {end}"


@cache
def generated(output):
    """`output` is `curve:lang`, and then any options, each as `:name` or `:name=value`."""
    curve, lang, *options = output.split(":")
    settings = {}
    for name, _, value in (option.partition("=") for option in options):
        settings[name] = (
            int(value) if value.isdigit() else tuple(value.split(",")) if value else True
        )
    return api.generate(api.Order(curve, lang, "ec", **settings))


def declarations(output):
    """Without the parameters' names, on which no caller depends."""
    files = generated(output)
    return _c_declarations(files["ec.h"]) if "ec.h" in files else _rust_items(files["ec.rs"])


def _c_declarations(text):
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    yield from re.findall(r"#define (\w+ \d+)", text)
    yield from re.findall(r"\bec_[A-Z_]+ = \d+", text)
    for members, name in re.findall(r"typedef struct \w* ?\{(.*?)\} (\w+);", text, re.DOTALL):
        yield f"{name} {{ {' '.join(members.split())} }}"
    yield from re.findall(r"^extern const .*;", text, re.MULTILINE)
    for result, name, parameters in re.findall(r"(\w+[ *]+)(ec_\w+)\(([^()]*)\);", text):
        types = re.sub(r" ?\b\w+(?=(\[\w*\])*(,|$))", "", " ".join(parameters.split()))
        yield f"{result}{name}({types})"


def _rust_items(text):
    text = " ".join(re.sub(r"//.*", "", text).split())
    yield from re.findall(r"pub const \w+: (?:usize = \d+|\w+)", text)
    yield from re.findall(r"impl ([\w:<>]+ for \w+)", text)
    pattern = r"#\[derive\(([^)]*)\)\] (?:#\[[^]]*\] )*pub (?:struct|enum) (\w+) \{(.*?)\}"
    for traits, name, members in re.findall(pattern, text):
        yield f"{name} {{{members}}}"
        yield from (f"{name} derives {trait}" for trait in traits.split(", "))
    for name, parameters, result in re.findall(r"pub fn (\w+)\((.*?)\)( -> .*?)? \{", text):
        types = re.sub(r"\w+: ", "", parameters).strip(" ,")
        yield f"fn {name}({types}){result}"


LISTS = {"flag": flags, "json": json_keys, "python": python_names, "library": library_names}

if __name__ == "__main__":
    print(*sorted({f"{kind}: {x}" for kind, facts in LISTS.items() for x in facts()}), sep="\n")
    curves = [item["name"] for item in api.list_items("curves")]
    outputs_with = {}
    for output in [f"{c}:{lang}" for c in curves for lang in ("c", "rust")] + FURTHER_OUTPUTS:
        for declaration in set(declarations(output)):
            outputs_with.setdefault(declaration, []).append(output)
    grouped = {}
    for declaration, outputs in sorted(outputs_with.items()):
        grouped.setdefault(" ".join(outputs), []).append(declaration)
    for outputs, shared in sorted(grouped.items()):
        print(f"outputs: {outputs}", *(f"code: {x}" for x in shared), sep="\n")
