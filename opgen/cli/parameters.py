"""Turns the API's declarations of options into the parameters that Typer reads."""

from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, get_origin, is_typeddict

import typer

from opgen.api import completion
from opgen.api.options import Option, is_flag, options_of

Command = Callable[..., None]


def with_declared_options(command: Command) -> Command:
    """Typer sees each option of a parameter whose type is a group; the command gets the group."""
    groups: dict[str, Any] = {}
    singles: dict[str, Option] = {}
    parameters: list[Parameter] = []
    for name, own in signature(command).parameters.items():
        group = get_origin(own.annotation) or own.annotation
        if is_dataclass(group) or is_typeddict(group):
            groups[name] = group
            parameters += map(_parameter, options_of(groups[name]).values())
        elif is_flag(own.annotation):
            singles[name] = Option.declared(name, own.annotation, own.default)
            parameters.append(_parameter(singles[name]))
        else:
            parameters.append(own.replace(kind=Parameter.KEYWORD_ONLY))

    def run(**values: Any) -> None:
        values |= {name: _value(option, values[name]) for name, option in singles.items()}
        for name, group in groups.items():
            given = {key: _value(x, values.pop(key)) for key, x in options_of(group).items()}
            values[name] = group(**given)
        command(**values)

    run.__doc__ = command.__doc__
    run.__dict__["__signature__"] = Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(option: Option) -> Parameter:
    flag, kind, default = option.flag, option.kind, option.default
    text = flag.help if flag.most is None else f"{flag.help} From {flag.least} to {flag.most}."
    offer = getattr(completion, flag.completion) if flag.completion else None
    if flag.is_argument:
        declared = typer.Argument(metavar=flag.metavar, help=text, autocompletion=offer)
    else:
        declared = typer.Option(
            option.spelling, metavar=flag.metavar, help=text, autocompletion=offer
        )
    if kind is tuple:
        kind, default = list[str], None
    hint: Any = kind | None if default is None else kind
    return Parameter(
        option.name,
        Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[hint, declared],
    )


def _value(option: Option, typed: Any) -> Any:
    """A flag that may be repeated also takes names between commas, though not equations."""
    if option.kind is not tuple:
        option.check(typed)
        return typed
    if option.flag.is_path:
        return tuple(typed or ())
    return tuple(
        name for names in typed or () for name in ([names] if "=" in names else names.split(","))
    )
