"""Kobayashi, Hoshino and Aoki, "A Cyclic Window Algorithm for Elliptic Curves over OEF"."""

from benchmarks.papers.tables import Table, timed
from opgen.codegen.algorithms.recoding.patterns import all_patterns, first_patterns, mean_matches

_TABLE_1 = {3: 0, 5: 2, 7: 8, 11: 92, 13: 314, 17: 3854, 19: 13796}
# In hundredths, for L = 0 to 23.
_TABLE_2 = {
    11: "415 309 267 245 231 217 208 202 197 196 193 190 "
    "190 187 184 183 182 180 179 178 177 176 175 174",
    13: "503 370 320 293 278 264 253 245 239 233 226 220 "
    "216 211 207 206 203 205 204 203 201 198 197 196",
    17: "683 494 430 389 369 351 336 323 317 312 304 297 "
    "294 288 283 280 279 278 275 272 269 266 263 260",
    19: "774 557 485 437 416 395 379 363 357 351 342 333 "
    "328 322 316 311 309 309 307 305 301 298 295 292",
}
# By m: the bits of p, L, and the additions, as section 4.6 works them out.
_TABLE_3 = {7: (28, 8, 34.6), 11: (16, 6, 37.2), 13: (14, 7, 38.9)}
_CURVES = {7: "oef7", 13: "oef13"}


def table_1() -> Table:
    return Table(
        "Kobayashi, Hoshino and Aoki, Table 1: the largest table",
        ("m", "Paper", "opgen"),
        [[m, printed, sum(1 for _ in all_patterns(m)) - 1] for m, printed in _TABLE_1.items()],
        "Ours are counted by listing the patterns.",
    )


def table_2() -> Table:
    rows = []
    for m, text in _TABLE_2.items():
        printed = [int(word) / 100 for word in text.split()]
        ours = [mean_matches(first_patterns(m, size), m) for size in range(len(printed))]
        pairs = enumerate(zip(printed, ours, strict=True))
        others = [f"L = {size}: {x:.3f} for {y}" for size, (y, x) in pairs if abs(x - y) > 0.00501]
        rows.append([m, f"{len(printed) - len(others)} of {len(printed)}", "; ".join(others)])
    return Table(
        "Kobayashi, Hoshino and Aoki, Table 2: additions for each column of bits",
        ("m", "Entries that agree", "Others"),
        rows,
        "Ours are exact means over all 2^m columns, for L = 0 to 23. The one entry that differs "
        "is probably a misprint.",
    )


def table_3() -> Table:
    rows = []
    for m, (bits, size, printed) in _TABLE_3.items():
        totals = {n: n + (bits - 1) * mean_matches(first_patterns(m, n), m) for n in range(24)}
        best, speedup = min(totals, key=totals.__getitem__), ""
        if m in _CURVES:
            times = timed(_CURVES[m], ["wnaf", "cyclic-window"])
            speedup = f"{times['wnaf'].seconds / times['cyclic-window'].seconds:.2f}"
        rows.append([m, bits, size, best, printed, f"{totals[best]:.1f}", speedup])
    return Table(
        "Kobayashi, Hoshino and Aoki, Table 3: additions, with the table's",
        ("m", "Bits", "L, paper", "L, opgen", "Paper", "opgen", "Times as fast as wnaf"),
        rows,
        "The printed table counts the precomputation twice, so the paper's column has the totals "
        "of its section 4.6. The times are those of `mul_bytes` on oef7 and oef13, and include "
        "the test of the subgroup. The generated code also weighs the conversion of its table, "
        "and so may take a smaller one.",
    )
