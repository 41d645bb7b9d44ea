"""Typed values from a model file's JSON, which may have been damaged or edited."""

from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")
_fields = cache(get_type_hints)


def from_json(kind: type[T], value: object) -> T:
    """Build a dataclass, named tuple, list, tuple or dictionary, as annotated. Raises an error on a misfit."""
    built: T = _build(kind, value)
    return built


def _build(kind: Any, value: Any) -> Any:
    origin, parameters = get_origin(kind), get_args(kind)
    if isinstance(value, dict) and origin is dict:
        return {key: _build(parameters[1], item) for key, item in value.items()}
    if isinstance(value, dict) and isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _build(field, value[name]) for name, field in _fields(kind).items()})
    if isinstance(value, list) and origin in (list, tuple):
        return origin(_build(parameters[0], item) for item in value)
    if isinstance(value, list) and hasattr(kind, "_fields"):
        return kind(*(_build(*each) for each in zip(_fields(kind).values(), value, strict=True)))
    if origin not in (dict, list, tuple) and isinstance(value, kind):
        return value
    raise TypeError(f"expected {kind}")
