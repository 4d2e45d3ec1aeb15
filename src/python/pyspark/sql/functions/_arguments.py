"""Reads an argument of each kind that `_signatures.py` names."""

from collections.abc import Callable, Mapping
from typing import Any

from _kindling import bridge
from _kindling.columns import call, named, operand, wrong_type
from pyspark.errors import PySparkValueError
from pyspark.sql.column import Column

_MAX_LAMBDA_PARAMETERS = 3

# So that a lambda inside another gets other names.
_variables_in_scope = 0


def read(kind: str | None, parameter: str, value: object) -> object:
    if kind is None:
        return named(value, parameter)
    return _READERS[kind](value, parameter) if kind in _READERS else operand(value)


def _name_or_constant(value: object, parameter: str) -> object:
    return named(value, parameter) if isinstance(value, str) else operand(value)


def _fractions(value: Any, _parameter: str) -> object:
    return call("array", *map(operand, value)) if isinstance(value, (list, tuple)) else operand(value)


def _schema(value: object, parameter: str) -> object:
    from _kindling import values
    from pyspark.sql.types import DataType

    if isinstance(value, DataType):
        return bridge.call("functions.typeText", values.type_to_engine(value))
    if isinstance(value, (str, Column)):
        return operand(value)
    raise wrong_type(parameter, value, "a DataType, its text or a Column", "NOT_COLUMN_OR_DATATYPE_OR_STR")


def _options(value: Any, parameter: str) -> object:
    if not isinstance(value, Mapping):
        raise wrong_type(parameter, value, "a dict", "NOT_DICT")
    given = [part for option in value.items() if option[1] is not None for part in option]
    return call("map", *(str(part).lower() if isinstance(part, bool) else str(part) for part in given))


def _lambda(function: Any, parameter: str) -> object:
    global _variables_in_scope
    if not callable(function):
        raise wrong_type(parameter, function, "a function such as lambda x: x + 1", "NOT_CALLABLE")
    count = _count_parameters(function)
    names = [f"x_{_variables_in_scope + position + 1}" for position in range(count)]
    _variables_in_scope += count
    try:
        body = function(*map(Column, bridge.call("functions.variables", names)))
    finally:
        _variables_in_scope -= count
    if not isinstance(body, Column):
        raise PySparkValueError(
            f"This function is given columns and must return one, but it returned a value of type "
            f"{type(body).__name__}. Wrap a constant in lit.",
            errorClass="HIGHER_ORDER_FUNCTION_SHOULD_RETURN_COLUMN",
        )
    return bridge.call("functions.lambda", names, body._handle)


def _count_parameters(function: Callable[..., object]) -> int:
    import inspect

    parameters = inspect.signature(function).parameters.values()
    if any(parameter.kind > inspect.Parameter.POSITIONAL_OR_KEYWORD for parameter in parameters):
        raise PySparkValueError(
            "A function of columns may have only plain parameters, as lambda x, i: x + i has.",
            errorClass="UNSUPPORTED_PARAM_TYPE_FOR_HIGHER_ORDER_FUNCTION",
        )
    if not 1 <= len(parameters) <= _MAX_LAMBDA_PARAMETERS:
        raise PySparkValueError(
            f"A function of columns takes 1 to {_MAX_LAMBDA_PARAMETERS} parameters, but this has {len(parameters)}.",
            errorClass="WRONG_NUM_ARGS_FOR_HIGHER_ORDER_FUNCTION",
        )
    return len(parameters)


_READERS: dict[str, Callable[[Any, str], object]] = {
    "ColumnOrNumber": _name_or_constant,
    "ColumnOrBool": _name_or_constant,
    "Fractions": _fractions,
    "Schema": _schema,
    "Mapping": _options,
    "Callable": _lambda,
}
