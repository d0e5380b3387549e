"""Draws what a user brings along with a curve: a model, formulas, and a slip in one line."""

import re
import shutil

from opgen.files import LIBRARY_ROOT

_EFD_PARAMETERS = {"g12o/data/shortw": ["a2", "a6"]}


def mutated(text, rng, may_change=lambda line: True):
    """One line has a sign, an index or a number changed, or is left out."""
    lines = text.splitlines()
    slips = [
        (r"\+", "-"),
        (r"(?<![a-z])-", "+"),
        (r"(?<=[A-Za-z])1\b", "2"),
        (r"(?<=[A-Za-z])2\b", "1"),
        (r"\b\d\b", str(rng.randrange(5))),
        (r"\bx(?=\d|\b)", "y"),
        (r"\bZ(?=\d|\b)", "Y"),
        (r"(\w+)/(\w+)$", r"\2/\1"),
        (r"^.+$", ""),
    ]
    options = [
        (number, slip, match)
        for number, line in enumerate(lines)
        if re.search(r"=|neutral|weierstrass|nonzero", line) and may_change(line)
        for pattern, slip in slips
        for match in re.finditer(pattern, line)
    ]
    if options:
        number, slip, match = rng.choice(options)
        line = lines[number]
        lines[number] = line[: match.start()] + match.expand(slip) + line[match.end() :]
    return "\n".join(lines) + "\n"


def with_factor(text, rng):
    """One formula's result is rescaled by a factor. It stays proved, and gains exceptions."""
    blocks = text.split("\nformula ")
    index = rng.randrange(1, len(blocks))
    block = blocks[index].rstrip() + "\n"
    inputs = sorted(set(re.findall(r"\b[XYZLxy][12]\b", block))) or ["1"]
    a, b, c = (rng.choice(inputs) for _ in range(3))
    k = rng.randrange(1, 5)
    factor = rng.choice([a, f"{a} + {k}", f"{a} - {b}", f"{a} + {k}*{b}", f"{a}*{b} - {k}*{c}^2"])
    weights = {"jacobian": (2, 3, 1), "lopez-dahab": (1, 2, 1), "modified": (2, 3, 1)}
    system = re.match(r"\S+ on (\S+):", block)[1]
    outputs = sorted(set(re.findall(r"\b([XYZLTxy][345]) =", block)))
    block = (
        re.sub(r"\n    (cost|claim (unified|complete)).*", "", block) + f"    extra = {factor}\n"
    )
    for name in outputs:
        weight = dict(zip("XYZ", weights.get(system, (1, 1, 1)), strict=False)).get(name[0], 1)
        scale = "extra*(1/extra)" if name.islower() else f"extra^{weight}"
        block += f"    {name} = {name}*{scale}\n"
    blocks[index] = block
    return "\nformula ".join(blocks)


def from_library(curve, rng, folder):
    """A renamed copy of the model, or else its formulas as the user's own, perhaps changed."""
    name = curve.family.model
    model = (LIBRARY_ROOT / "models" / f"{name}.op").read_text()
    model = re.sub(r"(?m)^use .*\n|^map .*\n(    .*\n)*", "", model).replace(
        f"model {name}", "model mine"
    )
    source = rng.choice(sorted((LIBRARY_ROOT / name).glob("*.op")))
    blocks = re.findall(r"(?m)^formula .*\n(?:(?:    .*)?\n)*", source.read_text())
    blocks = [b for b in blocks if not re.search(r"(tau|zeta|omega|iota|to_\w+)\(|/\w+\(", b)]
    formulas = "\n" + "".join(rng.sample(blocks, min(len(blocks), 2)))
    is_copy = rng.random() < 0.5
    change = rng.choice(["model", "model", "nothing"] * is_copy + ["formula", "factor", "factor"])
    if change == "model":
        model = mutated(model, rng)
    elif blocks and change != "nothing":
        formulas = mutated(formulas, rng) if change == "formula" else with_factor(formulas, rng)
    (folder / "mine.op").write_text((model if is_copy else f"use {name}\n") + formulas)
    return [str(folder / "mine.op")], curve.entries("mine" if is_copy else name)


def from_efd(curve, rng, folder, efd):
    """A doubling and some additions of one coordinate system, perhaps with a slip anywhere."""
    family = efd / curve.family.efd
    system = rng.choice(sorted(path.parent for path in family.glob("*/variables")))
    files = []
    for operation, count in (("doubling", 1), ("addition", 2), ("ladder", 1), ("tripling", 1)):
        known = sorted(system.glob(f"{operation}/*"))
        if operation != "tripling" or rng.random() < 0.2:
            files += rng.sample(known, min(count, len(known)))
    copies = []
    for path in [family / "coordinates", system / "variables", *files]:
        copies.append(folder / path.relative_to(efd))
        copies[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copies[-1])
    if rng.random() < 0.3:
        victim = rng.choice(copies)
        victim.write_text(mutated(victim.read_text(), rng))
    return list(map(str, copies[2:])), _EFD_PARAMETERS.get(curve.family.efd)
