"""Searches that several tests share."""

from dataclasses import replace
from functools import cache

from opgen.library.plans import load_plan
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.search import pack


@cache
def packed(name, pattern="", subtraction=None, **limits):
    plan = load_plan(name)
    patterns = tuple(pattern.split(",")) if pattern else plan.patterns
    plan = replace(plan, patterns=patterns, subtraction=subtraction or plan.subtraction)
    return pack(plan, Limits(**limits))
