"""How the worker refuses a point, fails it, or warns about it."""

import warnings


class Unsupported(Exception):
    """A setting that cannot be carried out."""


class Failed(Exception):
    """Something went wrong, and the point has no trustworthy time."""


class Notice(Warning):
    """A warning from convexp itself, and not from PyTorch or the user's code."""


def notice(text: str) -> None:
    warnings.warn(text, Notice, stacklevel=1)


def one_line(message: object, longest: int = 500) -> str:
    return " ".join(str(message).split())[:longest]
