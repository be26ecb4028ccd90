"""Options that a person sets. Each is declared once, beside its field, and the command, the API and the page follow."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, get_args

import msgspec

from workflow.validation.errors import refuse

Declaring = TypeVar("Declaring", bound=msgspec.Struct)
# Where the page shows it: always, for prose, under "More settings", with the model's prompt, or with the connection.
Place = Literal["main", "prose", "more", "model", "connection"]


class About(NamedTuple):
    """What a field's annotation says of it, as in `k: Annotated[int, About("Documents to read", least=1)]`."""

    label: str
    help: str = ""
    place: Place = "more"
    least: float = 0
    most: float = 1_000_000
    choices: Collection[str] = ()
    # The labels of its parts, if it is several numbers.
    parts: tuple[str, ...] = ()
    metavar: str = "N"


class Option(NamedTuple):
    """A declared field. Its name is its keyword in the API and its key in a URL."""

    name: str
    type: Any
    default: Any
    about: About

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def is_number(self) -> bool:
        return self.type in (int, float, int | None, float | None)

    @property
    def is_whole(self) -> bool:
        return self.type in (int, int | None)

    @property
    def is_list(self) -> bool:
        return bool(self.type == tuple[str, ...])

    @property
    def hint(self) -> str:
        """What to write instead of a value that cannot be used."""
        about = self.about
        span = f"from {about.least:,} to {about.most:,}"
        if about.choices:
            return f"Use one of {', '.join(about.choices)}."
        if about.parts:
            return f"Use {len(about.parts)} numbers, each {span}."
        if self.is_number:
            return f"Use a {'whole ' if self.is_whole else ''}number {span}."
        return "Use true or false." if self.type is bool else "Use text."

    def checked(self, value: Any) -> Any:
        """The value as the field's type. Raises `InputError` if it is of another kind or out of range."""
        if self.is_list and isinstance(value, str):
            value = [value]
        try:
            converted = msgspec.convert(value, self.type, strict=False)
            if self._allows(converted):
                return converted
        except msgspec.ValidationError:
            pass
        raise refuse("", f"{self.about.label} (`{self.name}`) cannot be {value!r}. {self.hint}")

    def read(self, text: str) -> Any:
        """The value that a text stands for, as typed into a form or written in a URL."""
        if self.about.parts:
            return self.checked(text.split(","))
        if self.is_list:
            return tuple(line.strip() for line in text.split("\n") if line.strip())
        if self.is_number:
            return self.checked(text.strip().replace(",", ".") or None)
        return self.checked(text.strip())

    def written(self, value: Any) -> str:
        """The text that `read` turns into this value."""
        if self.about.parts:
            return ",".join(str(part).removesuffix(".0") for part in value)
        if self.is_list:
            return "\n".join(value)
        if isinstance(value, bool):
            return str(int(value))
        if value is None:
            return ""
        return str(value).removesuffix(".0") if self.is_number else str(value)

    def _allows(self, value: Any) -> bool:
        about = self.about
        if about.choices:
            return value in about.choices
        if about.parts:
            return all(about.least <= part <= about.most for part in value)
        return value is None or not self.is_number or about.least <= value <= about.most


@cache
def options_of(record: type[msgspec.Struct]) -> dict[str, Option]:
    """The options that a record declares, by name."""
    defaults, options = record(), {}
    for name, annotation in record.__annotations__.items():
        own_type, about = get_args(annotation)
        options[name] = Option(name, own_type, getattr(defaults, name), about)
    return options


def defaults_of(options: Iterable[Option]) -> dict[str, str]:
    """The texts with which a form of these options starts."""
    return {option.name: option.written(option.default) for option in options}


def built_from(record: type[Declaring], values: Mapping[str, Any]) -> Declaring:
    """The record with those of the values that are its options, each checked."""
    options = options_of(record)
    return record(**{name: options[name].checked(value) for name, value in values.items() if name in options})


def read_from(record: type[Declaring], texts: Mapping[str, str]) -> Declaring:
    """The same, from the texts of a form."""
    options = options_of(record)
    return record(**{name: options[name].read(text) for name, text in texts.items() if name in options})
