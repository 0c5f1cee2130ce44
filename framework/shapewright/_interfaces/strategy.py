"""What every strategy has in common: a role, a name, options, and needs."""

from abc import ABC
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import attrs
import numpy as np

from .._errors import StrategyError, suggestion
from .._registry import registry


@attrs.frozen
class Strategy(ABC):
    """A frozen value whose attrs fields are its options.

    role: which interface it implements, as the interface sets it.
    name: what it is registered as. An instance works without one, but cannot be saved.
    """

    role: ClassVar[str]
    name: ClassVar[str] = ""

    @property
    def provides(self) -> frozenset[str]:
        """Words for what it offers to the other strategies of a method."""
        return frozenset()

    @property
    def requires(self) -> frozenset[str]:
        """Words for what another strategy of the method must provide."""
        return frozenset()

    @classmethod
    def resolve(cls, choice: Any) -> Self:
        """Take an instance, a registered name, or {"name": ..., option: value, ...}."""
        if isinstance(choice, cls):
            return choice
        options = {"name": choice} if isinstance(choice, str) else choice
        if not isinstance(options, Mapping) or not isinstance(options.get("name"), str):
            raise StrategyError(
                f"The {cls.role} must be a name, an instance of {cls.__name__} or a table with a "
                f"name, not {choice!r}. Choices: {', '.join(registry().names(cls.role))}."
            )
        chosen = registry().find(cls.role, options["name"])
        made: Self = chosen._build({k: v for k, v in options.items() if k != "name"})
        return made

    @classmethod
    def field(cls, default: Any = attrs.NOTHING) -> Any:
        """Declare an option that holds such a strategy, or several if the default is a tuple."""

        def convert(choice: Any) -> Any:
            if isinstance(default, tuple):
                return tuple(
                    map(cls.resolve, choice if isinstance(choice, tuple | list) else [choice])
                )
            return None if choice is None and default is None else cls.resolve(choice)

        return attrs.field(default=default, converter=convert)

    @classmethod
    def _build(cls, options: Mapping[str, Any]) -> Self:
        known = [field.alias for field in attrs.fields(cls) if field.init]
        options = {key.replace("-", "_"): _tupled(value) for key, value in options.items()}
        for key in options.keys() - known:
            raise StrategyError(
                f"The {cls.role} {cls.name!r} has no option {key!r}. {suggestion(key, known)}"
            )
        try:
            return cls(**options)
        except (TypeError, ValueError) as error:
            raise StrategyError(f"In the {cls.role} {cls.name!r}: {error.args[0]}") from None

    @property
    def options(self) -> dict[str, Any]:
        return {f.alias: getattr(self, f.name) for f in attrs.fields(type(self)) if f.init}

    @property
    def label(self) -> str:
        """What to call it in a message or a table."""
        return vars(type(self)).get("name") or type(self).__name__

    def configured(self, **options: Any) -> Self:
        """Return a copy with other values for some options.

        The options of a strategy within it are set by a table with no name, `start={"reach": 0.1}`,
        or as scikit-learn spells it, `start__reach=0.1`.
        """
        merged = self.options
        for key in sorted(options):
            name, _, inner = key.partition("__")
            value, current = {inner: options[key]} if inner else options[key], merged.get(name)
            if isinstance(current, Strategy) and isinstance(value, Mapping) and "name" not in value:
                merged[name] = current.configured(**value)
            else:
                merged[key] = options[key]
        return self._build(merged)

    def describe(self, *, strict: bool = False) -> dict[str, Any]:
        """Return the name and options as `resolve` takes them; `strict` makes sure that it can."""
        claims = registry().claims.get((self.role, self.name), [])
        if strict and type(self) not in [entry.value for entry in claims]:
            raise StrategyError(
                f"The {self.role} {type(self).__name__} is not registered, so a saved model could "
                "not find it again. Give it a name of its own and install it as a plugin, with an "
                "entry point in the group 'shapewright'."
            )
        return {"name": self.label} | {k: _plain(v, strict) for k, v in self.options.items()}


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def _plain(value: Any, strict: bool) -> Any:
    if isinstance(value, Strategy):
        return value.describe(strict=strict)
    if isinstance(value, tuple | list):
        return [_plain(item, strict) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def option(default: Any, *, least: float | None = None, most: float | None = None) -> Any:
    """Declare a checked option of the default's type: a flag, a whole number or a number.

    A number must be above zero unless `least` says otherwise. A default of None is an
    optional number.
    """

    def check(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        if isinstance(default, bool):
            good, wanted = isinstance(value, bool | np.bool_), "true or false"
        else:
            whole = isinstance(default, int)
            number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
            good = (value is None and default is None) or (
                number
                and (value > 0 if least is None else value >= least)
                and (value < np.inf if most is None else value <= most)
            )
            wanted = "a whole number" if whole else "a number"
            wanted += " above 0" if least is None else f" of at least {least}"
            wanted += "" if most is None else f" and at most {most}"
        if not good:
            raise StrategyError(f"The option {field.name!r} must be {wanted}, not {value!r}.")

    return attrs.field(default=default, validator=check)
