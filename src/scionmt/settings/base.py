"""What all settings have in common: strictness, and the scalar types that configs use."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from scionmt.errors import nearest


class Unkeyed:
    """Annotates a field that cannot change a result, and so stays out of every job's key."""


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
    )

    @classmethod
    def spell_out(cls, value: Any) -> Any:
        """Turn a short form that a config may use into the full mapping."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        value = cls.spell_out(value)
        if not isinstance(value, dict):
            return value
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in value:
            if key not in known:
                raise refusal(key, f"unknown key. {nearest(key, known)}")
        return {key: item for key, item in value.items() if item is not None}


def refusal(key: object, cause: str) -> PydanticCustomError:
    """An error about one key of the settings being checked."""
    return PydanticCustomError("refusal", "{cause}", {"key": str(key), "cause": cause})


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    if isinstance(value, str) and (match := re.fullmatch(r"(\d+(?:\.\d+)?)([kM])", value)):
        return Decimal(match[1]) * {"k": 1000, "M": 1_000_000}[match[2]]
    return value


def short(count: int) -> str:
    """The form that configs and tables use: 32000 is 32k and 2500000 is 2.5M."""
    for unit, letter in ((1_000_000, "M"), (1000, "k")):
        if count >= unit and count % (unit // 100 if letter == "M" else 100) == 0:
            return f"{count / unit:g}{letter}"
    return str(count)


def _matching(pattern: str, cause: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"'{text}' {cause}")
        return text

    return check


def listed(value: Any) -> Any:
    """Let one value stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


Whole = Annotated[int, BeforeValidator(_number), Field(ge=0)]
Count = Annotated[int, BeforeValidator(_number), Field(ge=1)]
Real = Annotated[float, BeforeValidator(_number), Field(ge=0)]
Positive = Annotated[float, BeforeValidator(_number), Field(gt=0)]
Share = Annotated[float, BeforeValidator(_number), Field(ge=0, lt=1)]
# Names become folder names; a hyphen in a language would make `pt-BR-en` ambiguous.
Name = Annotated[
    str,
    AfterValidator(
        _matching(r"[^\W_][\w.+-]{0,59}", "is no name: use up to 60 letters, digits and . + - _")
    ),
]
Language = Annotated[
    str,
    AfterValidator(
        _matching(r"[a-z]{2,3}(_[A-Za-z0-9]+)*", "is no language code such as ga, smn or pt_BR")
    ),
]
