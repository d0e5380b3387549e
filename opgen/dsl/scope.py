"""The definitions that a file can name: its own, and those that it brings in with `use`."""

from dataclasses import dataclass, field

from opgen.dsl.blocks import Statement
from opgen.errors import suggest
from opgen.ir.formula import PortSpace, Space
from opgen.ir.model import Coordinates, Map, Model, Subgroup, Tower
from opgen.ir.towers import base_name, views_of

Definition = Model | Coordinates | Tower | Map | Subgroup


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

    def tower(self, name: Statement) -> Tower:
        found = self.model_or_tower(name)
        if isinstance(found, Model):
            raise name.error(f"`{name.text}` is a curve model", "name a tower")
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
        return {d.name: d for d in self.definitions if isinstance(d, Map) and _acts_on(d, space)}

    def subgroup(self, name: Statement, space: PortSpace) -> Subgroup:
        known = {d.name: d for d in self.definitions if isinstance(d, Subgroup)}
        if name.text not in known:
            remedy = suggest(name.text, known, "define it in a `subgroup` block")
            raise name.error(f"there is no subgroup `{name.text}`", remedy)
        if not _acts_on(found := known[name.text], space):
            remedy = f"write the formula `on {found.source.name} over {base_name(found.source)}`"
            raise name.error(f"`{name.text}` cannot be stated in these coefficients", remedy)
        return found


def _acts_on(definition: Map | Subgroup, space: PortSpace) -> bool:
    """What fixes one base of a tower fixes every lower base too."""
    source = definition.source
    if isinstance(source, Tower) and isinstance(space, Tower):
        return source.family is space.family and len(source.basis) <= len(space.basis)
    return source is space.family


def over(tower: Definition, base: Statement) -> Tower:
    """The tower with its coefficients in the field that `over` names."""
    if not isinstance(tower, Tower):
        raise base.error("only a tower lies `over` a field", "remove this")
    views = views_of(tower)
    if base.text not in views:
        cause = f"`{tower.name}` does not lie over `{base.text}`"
        raise base.error(cause, f"choose from {', '.join(views)}")
    return views[base.text]
