"""How a method is written once, for clients that block and for those that are awaited."""

import inspect
from collections.abc import Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, get_args, overload

from google.protobuf.message import Message

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
Steps = Generator[tuple[str, Message], Any, R]
"""A method's work. It yields an RPC's name and request, and the client sends the response back."""


class Awaited:
    """Marks a client whose methods are coroutines."""


class Method(Protocol[P, R_co]):
    """What a type checker sees of a method."""

    @overload
    def __get__(self, client: Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, R_co]]: ...
    @overload
    def __get__(self, client: object, owner: type) -> Callable[P, R_co]: ...


def method(steps: Callable[Concatenate[Any, P], Steps[R]]) -> Method[P, R]:
    """Make a method that has its client take the steps."""

    @wraps(steps)
    def run(client: Any, /, *args: P.args, **fields: P.kwargs) -> Any:
        return client._run(steps(client, *args, **fields))

    result = get_args(steps.__annotations__["return"])[-1]
    run.__signature__ = inspect.signature(steps).replace(return_annotation=result)  # type: ignore[attr-defined]
    return cast(Method[P, R], with_keywords(run))


def with_keywords(function: Callable[P, R]) -> Callable[P, R]:
    """Show the keys of `**fields: Unpack[...]` to help() and autocomplete, and take no others."""
    signature = inspect.signature(function)
    *parameters, last = signature.parameters.values()
    if last.kind != last.VAR_KEYWORD:
        return function
    for name, kind in get_args(last.annotation)[0].__annotations__.items():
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
