"""The command, its options, and repeating an output."""

import json
import re
import shlex
from dataclasses import replace

import pytest

from opgen.codegen.generate import generate
from opgen.codegen.options import GenerateOptions
from opgen.codegen.request import Request, read_request
from opgen.codegen.selection import candidates, selector
from opgen.errors import CheckError, InputError
from opgen.library import parse
from opgen.library.curves import load_curve
from tests.codegen.test_models import CUBIC, OWN_DOUBLE
from tests.generated import compiled, language_of, passes_suites, run
from tests.tiny_curves import tiny_curve, write_curve

HOSTILE = 'a */ #error out /* ??/\n#error line\\\n``` \u202e {x} {{ y }} $_ "\\'


@pytest.mark.full
def test_the_command_writes_the_same_bytes_under_any_hash_seed(opgen, tmp_path):
    texts = []
    for seed in "12":
        folder = tmp_path / seed
        result = opgen(
            *("generate", "binary/xz/ladder-step-textbook", "--curve", "b233", "-o", folder),
            env={"PYTHONHASHSEED": seed},
        )
        assert result.returncode == 0, result.stderr
        texts.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert texts[0] == texts[1] and sorted(texts[0]) == ["b233.c", "b233.h"]
    assert re.search(r"ladder-step-textbook +7M \+ 7S.*  \dM \+ [45]S", result.stdout)
    header = texts[0]["b233.h"].decode()
    for line in ("SPDX-License-Identifier", "deprecated", "#define b233_POINT_BYTES 61"):
        assert line in header


@pytest.mark.full
def test_the_command_in_the_header_makes_the_same_files(opgen, tmp_path):
    write_curve(tiny_curve(251, a4=-3), tmp_path)
    (tmp_path / "my file.op").write_text(OWN_DOUBLE)
    options = ["--curve", "tiny.json", "--lang", "rust", "--window", "2", "--prefix", "Mine"]
    result = opgen("generate", "my file.op", *options, "-o", "first", "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["files"] == ["first/Mine.rs"]
    text = (tmp_path / "first/Mine.rs").read_text()
    command = re.search(r"opgen (generate.*?-o\s+(// )?DIR)", text, re.DOTALL)[1].replace("//", "")
    assert opgen(*shlex.split(command), cwd=tmp_path).returncode == 0
    assert (tmp_path / "DIR/Mine.rs").read_text() == text


def test_a_model_may_come_alone_in_an_input_file(tmp_path):
    (tmp_path / "cubic.op").write_text(CUBIC)
    entries = {"field": {"p": 5}, "model": "cubic", "parameters": {"a": 2, "b": 1}}
    entries |= {"order": 7, "cofactor": 1, "generator": [0, 1]}
    (tmp_path / "7.json").write_text(json.dumps(entries))
    request = read_request(
        GenerateOptions(str(tmp_path / "7.json"), inputs=(str(tmp_path / "cubic.op"),))
    )
    assert sorted(generate(request).files) == ["curve_7.c", "curve_7.h"]
    assert str(tmp_path) not in request.command


@pytest.mark.every(2)
@pytest.mark.parametrize("name", ["k163", "edwards25519"])
def test_pinned_formulas_give_the_same_files_with_no_search(name, monkeypatch):
    request = Request(load_curve(name))
    first = generate(request)
    monkeypatch.delattr(selector, "_cleaned")
    monkeypatch.delattr(candidates.Candidates, "_by_role")
    again = generate(replace(request, pinned=json.loads(json.dumps(first.pins))))
    assert again.files == first.files and again.pins.items() <= first.pins.items()


def test_pinned_formulas_are_proved_again_and_a_missing_one_is_chosen_afresh():
    request = Request(tiny_curve(251, a4=-3), cost="I=1000")
    pins = generate(request).pins
    job = next(job for job in pins if job.startswith("double"))
    with pytest.raises(CheckError, match="refuted"):
        generate(replace(request, pinned=pins | {job: pins[job].replace("X3 = ", "X3 = 1 + ")}))
    fewer = {key: x for key, x in pins.items() if key != job} | {"no longer needed": "jacobian"}
    assert generate(replace(request, pinned=fewer)).pins == pins
    other = next(text for key, text in pins.items() if key.startswith("negate: jacobian"))
    with pytest.raises(InputError, match="does not do all of that job"):
        generate(replace(request, pinned=pins | {job: other}))


@pytest.mark.parametrize("toolchain", ["quick", "rust-debug"])
def test_users_text_stays_in_comments_and_keywords_work_as_names(toolchain, require, tmp_path):
    require("gcc", "rustc", "rustfmt")
    text = OWN_DOUBLE.replace("Kappa", "return").replace("Sigma", "fn").replace("mine", "vartime")
    (formula,) = parse(text).formulas()
    curve = replace(tiny_curve(251, a4=-3), name=HOSTILE, source=HOSTILE)
    inputs = (replace(formula, source=HOSTILE, note=HOSTILE),)
    language = language_of(toolchain)
    request = Request(curve, language, inputs=inputs, prefix="int", header=HOSTILE, command=HOSTILE)
    with compiled(request, tmp_path, toolchain) as code:
        passes_suites(code)
        assert not any(n.endswith("_vartime") for n in code.manifest.formulas)
    if language == "rust":
        run("rustfmt", "--check", "--edition=2021", tmp_path / "int.rs")


def test_a_header_that_is_a_comment_is_not_commented_twice():
    header = "/*\n * Copyright the host.\n * SPDX-License-Identifier: Apache-2.0\n */\n"
    for text in generate(Request(tiny_curve(251), header=header)).files.values():
        assert text.startswith(header) and text.count("SPDX") == 1


def test_only_keeps_what_is_named(require, tmp_path):
    require("gcc")
    curve = load_curve("k163")
    with compiled(Request(curve, only=("k163_mul_bytes",)), tmp_path) as code:
        assert list(code.manifest.functions) == ["mul_bytes"]
        passes_suites(code)
    assert "point_equal" not in (tmp_path / "k163.c").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lang": "Rust"}, "did you mean `rust`"),
        ({"prefix": "a b"}, "not an identifier"),
        ({"prefix": "../up"}, "not an identifier"),
        ({"limb_bits": 16}, "choose 32 or 64"),
        ({"algorithms": ("fixed-windows",)}, "did you mean `fixed-window`"),
        ({"algorithms": ("ladder",)}, "does not apply to tiny: it needs"),
        ({"threads": True}, "`--threads` means nothing to fixed-window"),
        ({"window": 40}, "window"),
        ({"only": ("mul_byte",)}, "did you mean `mul_bytes`"),
        ({"cost": "S=x"}, "not a weight"),
    ],
)
def test_a_bad_request_gets_a_cause_and_a_remedy(settings, message):
    with pytest.raises(InputError, match=message):
        generate(Request(tiny_curve(251), **settings))


def test_a_refused_request_writes_nothing(opgen, tmp_path):
    (tmp_path / "wrong.op").write_text(OWN_DOUBLE.replace("8*Y1", "4*Y1"))
    result = opgen("generate", "wrong.op", "--curve", "p256", "-o", "out", cwd=tmp_path)
    assert result.returncode == 1 and "wrong.op:3" in result.stderr
    assert not (tmp_path / "out").exists()
