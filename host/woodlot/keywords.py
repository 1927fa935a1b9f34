"""Report a misspelt keyword as woodlot's own error, with the keywords that would have done."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

from .errors import Error

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def checks_keywords(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A function, or a class's constructor, that raises ``Error`` for a keyword that it lacks."""
    known = [name for name in signature(function).parameters if name != "self"]

    @wraps(function, updated=())
    def checked(*values: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        if unknown := [name for name in keywords if name not in known]:
            choice = f"the options are {', '.join(known)}" if known else "there are none"
            raise Error(f"{function.__name__} has no option {unknown[0]!r}: {choice}")
        return function(*values, **keywords)

    return checked
