"""Wording that messages and generated comments share."""


def count_of(number: int, noun: str, plural: str = "") -> str:
    """Such as `1 point` or `8 points`."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
