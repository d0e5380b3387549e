"""Prints the comparisons as Markdown."""

import argparse

from benchmarks.papers import avanzi_heuberger, cyclic_window, negre_robert, thesis

TABLES = {
    "nr1": negre_robert.table_1,
    "halving": negre_robert.halve_and_add,
    "nr3": negre_robert.table_3,
    "nr4": negre_robert.table_4,
    "ah1": avanzi_heuberger.table_1,
    "ah2": avanzi_heuberger.table_2,
    "ah-memory": avanzi_heuberger.against_baseline,
    "kha1": cyclic_window.table_1,
    "kha2": cyclic_window.table_2,
    "kha3": cyclic_window.table_3,
    "thesis4.4": thesis.table_4_4,
    "thesis4.8": thesis.table_4_8,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}")
    names = parser.parse_args().tables or list(TABLES)
    if unknown := [name for name in names if name not in TABLES]:
        parser.error(f"there is no table {unknown[0]}; choose from {', '.join(TABLES)}")
    for name in names:
        print(TABLES[name]().markdown(), flush=True)


if __name__ == "__main__":
    main()
