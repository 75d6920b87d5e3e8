"""From the values that Python and data frames hold to request messages."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import cache, partial
from numbers import Real
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

_DATES = ("active_since", "cutoffs")
_NUMERIC_TEXTS = ("raising", "value")


def request_of[M: Message](kind: type[M], fields: Mapping[str, Any]) -> M:
    """The message with these fields. One that is None or NaN counts as not given."""
    converters, converted = _converters(kind.DESCRIPTOR), {}
    for name, value in fields.items():
        if name not in converters:
            raise TypeError(f"{kind.__name__} has no field {name!r}")
        if not is_missing(value):
            converted[name] = converters[name](value)
    return kind(**converted)


def is_missing(value: object) -> bool:
    """Whether a value is None, NaN, NA or NaT, told without importing pandas or NumPy."""
    if type(value) in (str, list, int):
        return False
    if isinstance(value, Real) or _is_numpy_date(value):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _is_numpy_date(value: object) -> bool:
    return type(value).__name__ == "datetime64"


@cache
def _converters(message: Any) -> dict[str, Callable[[Any], Any]]:
    converters: dict[str, Callable[[Any], Any]] = {}
    for field in message.fields:
        one = partial(_BY_TYPE[field.type], field)
        converters[field.name] = partial(_many, field, one) if field.is_repeated else one
    return converters


def _wrong(field: FieldDescriptor, wanted: str, value: object) -> TypeError:
    return TypeError(f"{field.name} takes {wanted}, not the {type(value).__name__} {value!r:.40}")


def _many(field: FieldDescriptor, one: Callable[[Any], Any], values: Any) -> list[Any]:
    if type(values) is not list:
        if isinstance(values, Mapping) and field.name == "attributes":
            values = _attribute_values(values)
        # Protobuf would quietly take a string for a list of its letters.
        elif isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
            raise TypeError(f"{field.name} takes a list, such as [{values!r:.40}]")
    if field.message_type:
        # Answers are matched to these by position, so none may be dropped.
        return [*map(one, values)]
    return [one(value) for value in values if not is_missing(value)]


def _attribute_values(attributes: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each attribute may have one value, or several."""
    pairs = []
    for name, said in attributes.items():
        values = said if isinstance(said, Iterable) and not isinstance(said, str) else [said]
        pairs += [{"name": name, "value": value} for value in values if not is_missing(value)]
    return pairs


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _text(field: FieldDescriptor, value: Any) -> str:
    if isinstance(value, str):
        return value
    if field.name in _DATES:
        if isinstance(value, date) or _is_numpy_date(value):
            return str(value)[:10]
        raise _wrong(field, "a date", value)
    if field.name in _NUMERIC_TEXTS:
        if _is_number(value):
            return format(Decimal(str(value)).normalize(), "f")
        raise _wrong(field, "text or a number", value)
    raise _wrong(field, "text", value)


def _whole_number(field: FieldDescriptor, value: Any) -> int:
    # A pandas column with gaps holds its whole numbers as floats.
    if type(value) is not int and not (_is_number(value) and value % 1 == 0):
        raise _wrong(field, "a whole number", value)
    if abs(value) >= 2**31:
        raise ValueError(f"{field.name} is out of range: {value}")
    return int(value)


def _number(field: FieldDescriptor, value: Any) -> float:
    if not _is_number(value):
        raise _wrong(field, "a number", value)
    return float(value)


def _switch(field: FieldDescriptor, value: Any) -> bool:
    if isinstance(value, Iterable) or value not in (True, False):
        raise _wrong(field, "True or False", value)
    return bool(value)


def _choice(field: Any, value: Any) -> int:
    """An enum's value, as the command line spells it, or as the .proto file does."""
    if not isinstance(value, str):
        return _whole_number(field, value)

    def spelled(name: str) -> str:
        return name.lower().replace("_", "-").removeprefix(f"{field.name}-")

    numbers: dict[str, int] = {
        spelled(member.name): member.number for member in field.enum_type.values
    }
    if spelled(value) not in numbers:
        choices = ", ".join(name for name, number in numbers.items() if number)
        raise ValueError(f"{field.name} is one of {choices}, not {value[:40]!r}")
    return numbers[spelled(value)]


def _message(field: Any, value: Any) -> Message:
    if isinstance(value, Message) and value.DESCRIPTOR is field.message_type:
        return value
    if not isinstance(value, Mapping):
        raise _wrong(field, f"dicts or {field.message_type.name} messages", value)
    try:
        return request_of(GetMessageClass(field.message_type), value)
    except TypeError as error:
        raise TypeError(f"in {field.name}, {error}") from None


_BY_TYPE: dict[int, Callable[[Any, Any], Any]] = {
    FieldDescriptor.TYPE_STRING: _text,
    FieldDescriptor.TYPE_INT32: _whole_number,
    FieldDescriptor.TYPE_DOUBLE: _number,
    FieldDescriptor.TYPE_BOOL: _switch,
    FieldDescriptor.TYPE_ENUM: _choice,
    FieldDescriptor.TYPE_MESSAGE: _message,
}
