"""The base model and the field types that every input and record uses."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from shared.refusal import Refusal

Json = dict[str, Any]

# Control and direction-override characters can rewrite what a terminal or a page appears to say.
_HIDDEN = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], " "
)


def printable(text: str) -> str:
    return text if text.isprintable() else text.translate(_HIDDEN)


ID, NAME, NOT_BLANK = r"^\w[\w.:@+-]*$", r"^\w[\w.@+-]*( [\w.@+-]+)*$", r"\S"
# People type these, and should not be answered with a regular expression.
_PATTERNS_IN_WORDS = {
    ID: "must be an id, which has no spaces, and not a name or a title",
    NAME: "may have only letters, digits, single spaces and . @ + - _, and starts with a letter or a digit",
    NOT_BLANK: "is blank",
}

Id = Annotated[str, Field(pattern=ID, max_length=80)]
Label = Annotated[str, Field(max_length=200), AfterValidator(printable)]
Text = Annotated[str, Field(max_length=2000), AfterValidator(printable)]

# Sums over a whole plan must stay exact in JSON, which carries integers up to 2**53.
MAX_NUMBER = 10**12
Count = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
Number = Annotated[int, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]


class Model(BaseModel):
    """Immutable, and refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    def as_json(self) -> Json:
        return self.model_dump(mode="json")


M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], raw: object) -> M:
    """Parse input, or refuse it with the fields at fault."""
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        accepted = ", ".join(field.alias or name for name, field in model.model_fields.items())
        fix = f"Correct it and try again. Accepted fields: {accepted}." if accepted else "Send {}."
        raise Refusal("invalid_input", describe_errors(error), fix) from None


def describe_errors(error: ValidationError) -> str:
    def one(detail: Mapping[str, Any]) -> str:
        field = ".".join(str(part)[:60] for part in detail["loc"]) or "input"
        cause = "unknown field" if detail["type"] == "extra_forbidden" else detail["msg"][:300]
        cause = _PATTERNS_IN_WORDS.get(detail.get("ctx", {}).get("pattern"), cause)
        return f"{field}: {cause.removeprefix('Value error, ')}"

    return printable("; ".join(one(detail) for detail in error.errors(include_url=False)[:5])) + "."


def parse_json(raw: bytes | str) -> Any:
    """The parser stops at 200 levels of nesting, which bounds every walk over the result."""
    try:
        return from_json(raw, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal("invalid_input", f"That is not valid JSON: {error}.", "Send one JSON object.") from None
