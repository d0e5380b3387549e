"""`opgen show`."""

from opgen.report import catalogue


def show(name: str) -> str:
    """A formula, model, plan or curve of the library, as a file to start from."""
    _, text = show_items(name)
    return text


def show_items(name: str) -> tuple[list[catalogue.Item], str]:
    return catalogue.show(name)
