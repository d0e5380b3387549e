"""What the commands that search share: their options, read, and the command that repeats them."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from opgen.api.options import SearchOptions
from opgen.dsl.identities import load_identities
from opgen.errors import InputError
from opgen.flags import changed, flag_words
from opgen.library.curves import load_curve
from opgen.report.search_log import SearchLog as SearchLog
from opgen.search.options import Options, parse_techniques
from opgen.search.walk import Budget


def read_options(given: SearchOptions, whole_front: bool = False) -> Options:
    if given["moves"] is not None and given["seconds"] is not None:
        raise InputError("`--moves` and `--seconds` are both given", "choose one budget")
    without = given["without"]
    return Options(
        budget=Budget(given["moves"], given["seconds"]),
        seed=given["seed"],
        target=given["target"],
        curve=load_curve(given["curve"]) if given["curve"] else None,
        allow_exceptions=given["allow_exceptions"],
        without=parse_techniques([without] if isinstance(without, str) else without),
        identities=load_identities(Path(given["identities"])) if given["identities"] else (),
        whole_front=whole_front,
        is_brief=given["brief"],
    )


def start_log(
    words: Sequence[str], group: type, given: SearchOptions, format_name: str
) -> SearchLog:
    return SearchLog(command_line(words, group, given), format_name)


def command_line(words: Sequence[str], group: type, given: SearchOptions) -> str:
    """The command that repeats a search, with its default budget spelt out."""
    budget = Budget(given["moves"], given["seconds"])
    values: Mapping[str, object] = {**given, "moves": budget.move_limit}
    return shlex.join(["opgen", *words, *flag_words(group, changed(group, values))])
