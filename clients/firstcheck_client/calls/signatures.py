"""How a method is written once, for clients that block and for those that are awaited.

Each is written as a coroutine. A blocking client's calls never suspend it, so it runs to its end at
once, with no event loop.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Protocol, cast, get_args, overload


class Awaited:
    """Marks a client whose methods are coroutines."""


class Method[**P, R](Protocol):
    """What a type checker sees of a method."""

    @overload
    def __get__(self, client: Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, client: object, owner: type) -> Callable[P, R]: ...


def method[**P, R](define: Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]) -> Method[P, R]:
    """Make a method that gives a coroutine on an `Awaited` client, and its result on any other."""

    @wraps(define)
    def run(client: Any, /, *args: P.args, **fields: P.kwargs) -> Any:
        work = define(client, *args, **fields)
        return work if isinstance(client, Awaited) else finish(work)

    return cast(Method[P, R], with_keywords(run))


def finish[R](work: Coroutine[Any, Any, R]) -> R:
    """The result of a coroutine that only makes blocking calls."""
    try:
        work.send(None)
    except StopIteration as finished:
        return cast(R, finished.value)
    raise RuntimeError("a blocking client cannot await")


def with_keywords[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Show the keys of `**fields: Unpack[...]` to help() and autocomplete, and take no others."""
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    *parameters, last = signature.parameters.values()
    if last.kind != last.VAR_KEYWORD:
        return function
    for name, alias in get_args(last.annotation)[0].__annotations__.items():
        kind = getattr(alias, "__value__", alias)
        parameters.append(inspect.Parameter(name, last.KEYWORD_ONLY, default=None, annotation=kind))
    names = {parameter.name for parameter in parameters}

    @wraps(function)
    def checked(*args: P.args, **fields: P.kwargs) -> R:
        if not names.issuperset(fields):
            known = ", ".join(parameter.name for parameter in parameters[1:])
            unknown = min(fields.keys() - names)
            raise TypeError(f"{function.__name__}() has no parameter {unknown!r}; it has {known}")
        return function(*args, **fields)

    checked.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return checked
