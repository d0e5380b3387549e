"""Removes the steps that no output needs."""

from dataclasses import replace

from opgen.ir.program import Program


def remove_dead_code(program: Program) -> Program:
    needed = set(program.outputs)
    for step in reversed(program.steps):
        if step.target in needed:
            needed.update(step.reads)
    return replace(program, steps=tuple(step for step in program.steps if step.target in needed))
