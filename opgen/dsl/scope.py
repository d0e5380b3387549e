"""The definitions that a file can name: its own, and those that it brings in with `use`."""

from dataclasses import dataclass, field

from opgen.dsl.blocks import Statement
from opgen.errors import suggest
from opgen.ir.formula import PortSpace, Space
from opgen.ir.model import Coordinates, Map, Model, Tower

Definition = Model | Coordinates | Tower | Map


@dataclass
class Scope:
    """A later definition hides an earlier one of the same name."""

    definitions: list[Definition] = field(default_factory=list)

    def current_model(self, line: Statement) -> Model:
        for definition in reversed(self.definitions):
            if isinstance(definition, Model):
                return definition
        raise line.error("no curve model is in use", "add a line such as `use shortw` above")

    def model(self, name: Statement) -> Model:
        found = self.model_or_tower(name)
        if isinstance(found, Tower):
            raise name.error(f"`{name.text}` is a tower", "name a curve model")
        return found

    def model_or_tower(self, name: Statement) -> Model | Tower:
        known = {d.name: d for d in self.definitions if isinstance(d, Model | Tower)}
        if name.text not in known:
            remedy = suggest(name.text, known, f"add `use {name.text}` above, or define it")
            raise name.error(f"there is no model or tower `{name.text}`", remedy)
        return known[name.text]

    def space(self, name: Statement, near: Space | None = None) -> PortSpace:
        """`jacobian` or `shortw/jacobian`. A short name prefers the model of `near`."""
        known: dict[str, PortSpace] = {d.name: d for d in self.definitions if isinstance(d, Tower)}
        systems = [d for d in self.definitions if isinstance(d, Coordinates)]
        known |= {system.name: system for system in systems}
        models = [d for d in self.definitions if isinstance(d, Model)]
        if models:
            model = near.model if near and near.model else models[-1]
            known |= {system.name: system for system in systems if system.model is model}
        short_names = ", ".join(known)
        known |= {system.full_name: system for system in systems}
        if name.text not in known:
            usual = f"choose from {short_names}" if known else "add `use shortw` or another model"
            cause = f"there are no coordinates or tower called `{name.text}`"
            raise name.error(cause, suggest(name.text, known, usual))
        return known[name.text]

    def maps(self, space: PortSpace) -> dict[str, Map]:
        maps = (d for d in self.definitions if isinstance(d, Map))
        return {each.name: each for each in maps if each.source is space.family}
