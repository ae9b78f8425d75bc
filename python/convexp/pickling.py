"""Turns a function into bytes for another process, and keeps a record of what went with it.

cloudpickle writes a function out whole, with the classes and values that it uses, which is the only
way for one from a notebook. Without it, a worker loads the function's own file again.
"""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import inspect
import io
import linecache
import operator
import os
import pickle
import re
import sys
import textwrap
import types
from collections.abc import Callable, Iterator
from typing import Any

from .errors import InputError


class InScript:
    """Unpickles as a function of the running script, which has no name to be imported by."""

    def __init__(self, script: str, name: str) -> None:
        self.script, self.name = script, name

    def __reduce__(self) -> tuple[Any, ...]:
        # Under this name the script's own `if __name__ == "__main__"` is passed over.
        loading = (
            f"exec(compile(open({self.script!r}, 'rb').read(), {self.script!r}, 'exec'), globals())"
            f" or {self.name}"
        )
        return eval, (loading, {"__name__": "__mp_main__", "__file__": self.script})


def codes_within(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_within(constant)


def values_used_by(function: types.FunctionType) -> list[object]:
    codes = list(codes_within(function.__code__))
    names = sorted({name for code in codes for name in code.co_names} & function.__globals__.keys())
    return [
        [(code.co_code, code.co_names) for code in codes],
        [each for code in codes for each in code.co_consts if not inspect.iscode(each)],
        [function.__globals__[name] for name in names],
        [cell.cell_contents for cell in function.__closure__ or () if cell != types.CellType()],
        function.__defaults__,
        function.__kwdefaults__,
    ]


def as_stable_text(value: object) -> str:
    """Without addresses and the order of sets, which differ from one process to the next."""
    if isinstance(value, (set, frozenset)):
        return str(sorted(map(as_stable_text, value)))
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(as_stable_text, value))}]"
    if isinstance(value, dict):
        return as_stable_text(list(value.items()))
    if isinstance(value, types.ModuleType):
        return "a module"
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


class Record:
    """What has been pickled. A pickle's own bytes differ between processes, so they cannot show
    whether a run is resumed with the same code. `digest` can."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.sources: list[str] = []
        self.descriptions: set[str] = set()

    def digest(self) -> str:
        """The values themselves are never shown: one may be a password."""
        return hashlib.sha256(ascii(sorted(self.descriptions)).encode()).hexdigest()

    def add_source(self, source: str) -> None:
        """A function that is defined inside another is already there."""
        if not any(source in known for known in self.sources):
            self.sources = [known for known in self.sources if known not in source] + [source]

    def add_function(self, function: types.FunctionType) -> None:
        self.files.add(function.__code__.co_filename)
        self.descriptions.add(as_stable_text([function.__qualname__, values_used_by(function)]))
        try:
            self.add_source(inspect.getsource(function))
        except OSError:
            self.add_source(f"The source of {function.__qualname__} is unknown.\n")

    def add(self, value: object) -> None:
        """Only what the user's own script or notebook defines. The rest is imported by name."""
        if getattr(value, "__module__", None) != "__main__":
            return
        if isinstance(value, types.FunctionType):
            self.add_function(value)
        elif hasattr(value, "__dict__"):
            members = [item for item in vars(value).items() if not item[0].startswith("_")]
            self.descriptions.add(as_stable_text([value, members]))

    def as_comment(self) -> str:
        lines = "\n".join(textwrap.dedent(source) for source in self.sources).splitlines()
        return "".join(f"# {line}".rstrip() + "\n" for line in lines)


def pickle_whole(function: Callable[..., Any], record: Record) -> bytes:
    cloudpickle: Any = importlib.import_module("cloudpickle")

    class Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            # torch.backends.cudnn and its like are modules of a class of their own.
            if isinstance(value, types.ModuleType) and type(value) is not types.ModuleType:
                for name, module in list(sys.modules.items()):
                    if module is value:
                        return importlib.import_module, (name,)
            # The newest cloudpickle drops the file's name, without which errors cannot show a line.
            if isinstance(value, types.CodeType) and value.co_filename:
                name_again = operator.methodcaller("replace", co_filename=value.co_filename)
                return name_again, (value.replace(co_filename=""),)
            record.add(value)
            return super().reducer_override(value)

    stream = io.BytesIO()
    Pickler(stream).dump(function)
    return stream.getvalue()


def pickle_by_name(function: Callable[..., Any], record: Record) -> bytes:
    if getattr(function, "__module__", None) != "__main__":
        return pickle.dumps(function)
    main = sys.modules["__main__"]
    name, script = function.__name__, getattr(main, "__file__", None)
    if not script or not os.path.isfile(script) or getattr(main, name, None) is not function:
        raise pickle.PicklingError("it is not at the top level of a file")
    record.add_source("".join(linecache.getlines(script)))
    return pickle.dumps(InScript(os.path.abspath(script), name))


def pickle_case(name: str, function: Callable[..., Any], record: Record) -> bytes:
    has_cloudpickle = importlib.util.find_spec("cloudpickle") is not None
    if isinstance(function, types.FunctionType):
        record.add_function(function)
    else:
        record.descriptions.add(as_stable_text([name, function]))
    try:
        return (pickle_whole if has_cloudpickle else pickle_by_name)(function, record)
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"the case {name} cannot be sent to another process: {error}",
            hint="make that object inside the case"
            if has_cloudpickle
            else "pip install cloudpickle, which can send any function",
        ) from error
