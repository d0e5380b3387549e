"""python -m benchmarks.importing [--moves N]. Needs cargo, which fetches the crates into build/."""

import argparse
import json
import re
import shutil
from pathlib import Path

from benchmarks.importing.functions import CRATES, FUNCTIONS, WRITTEN_BACK, Function
from benchmarks.speed.build import output_of
from opgen import api

FOLDER = Path(__file__).parents[2] / "build" / "importing"
WEIGHTS = "S=0.8,D=0.05,A=0.02"


def fetch() -> dict[str, Path]:
    (FOLDER / "src").mkdir(parents=True, exist_ok=True)
    (FOLDER / "src/lib.rs").touch()
    wanted = "".join(f'{name} = "={version}"\n' for name, version in CRATES.items())
    package = '[package]\nname = "sources"\nversion = "0.0.0"\nedition = "2021"\n[workspace]\n'
    (FOLDER / "Cargo.toml").write_text(f"{package}[dependencies]\n{wanted}")
    packages = json.loads(output_of(["cargo", "metadata", "--format-version=1"], FOLDER))[
        "packages"
    ]
    return {package["name"]: Path(package["manifest_path"]).parent for package in packages}


def imported(function: Function, crate: Path) -> api.Formula:
    path = crate / function.file
    if function.is_in_macro:
        output_of(["cc", "-E", "-P", str(path), "-o", str(FOLDER / "expanded.i")])
        path = FOLDER / "expanded.i"
    text = api.import_function(
        path, function=function.name, op=function.operations, lines=function.lines
    )
    return api.parse_formulas(text + function.claim.format(f=function.name.partition(":")[0]))[-1]


def run_tests_with(replacement: str, crate: Path) -> str:
    """The last line of the crate's own unit tests, in a copy that has the new function."""
    copy = FOLDER / "copy"
    shutil.copytree(crate, copy, dirs_exist_ok=True)
    (copy / "rust-toolchain.toml").unlink(missing_ok=True)  # it asks for an old compiler
    source = copy / WRITTEN_BACK.file
    pattern = rf"^fn {WRITTEN_BACK.name}\(.*?^}}\n"
    text, found = re.subn(pattern, lambda _: replacement, source.read_text(), flags=re.M | re.S)
    assert found == 1
    source.write_text(text)
    manifest = (crate / "Cargo.toml").read_text()
    unneeded = r"\[dev-dependencies\.(criterion|csv)\][^\[]*"  # for its benchmarks only
    (copy / "Cargo.toml").write_text(re.sub(unneeded, "", manifest) + "\n[workspace]\n")
    return output_of(["cargo", "test", "--lib", "--release"], copy).strip().splitlines()[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=3000)
    moves, crates = parser.parse_args().moves, fetch()
    print("| Crate | Function | Claim | As written | Found |\n|---|---|---|---|---|")
    for function in FUNCTIONS:
        formula = imported(function, crates[function.crate])
        verdict = api.verify(formula).status.value if function.claim else ""
        found = api.optimize(formula, cost=WEIGHTS, moves=moves).formula
        name = f"{Path(function.file).name}: `{function.name.partition(':')[0]}`"
        print(
            f"| {function.crate} | {name} | {verdict} | {api.cost(formula)} | {api.cost(found)} |"
        )
        if function is WRITTEN_BACK:
            replacement = api.convert([found], "calls")
    print(f"\n{replacement}\n{run_tests_with(replacement, crates[WRITTEN_BACK.crate])}")


if __name__ == "__main__":
    main()
