"""A method is one choice for each of the five strategies."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import attrs

from ._errors import StrategyError, listing, suggestion
from ._interfaces.cost import Cost
from ._interfaces.inner_product import InnerProduct
from ._interfaces.optimiser import Optimiser
from ._interfaces.reconstructor import Reconstructor
from ._interfaces.representation import Representation
from ._interfaces.strategy import Strategy
from ._registry import registry

ROLES: dict[str, type[Strategy]] = {
    "representation": Representation,
    "inner_product": InnerProduct,
    "cost": Cost,
    "reconstructor": Reconstructor,
    "optimiser": Optimiser,
}
GIVEN = {"landmarks": "corresponding points"}  # what each kind of set provides; else "outlines"


@attrs.frozen
class Method:
    """Five strategies, each a name, an instance or a table of options.

    With no `reconstructor`, the representation names one. A Method that a plugin offers takes
    instances, since names cannot be looked up while plugins are still being found.
    """

    role: ClassVar[str] = "method"

    name: str
    representation: Representation = Representation.field()
    inner_product: InnerProduct = InnerProduct.field()
    cost: Cost = Cost.field()
    optimiser: Optimiser = Optimiser.field()
    reconstructor: Reconstructor | None = Reconstructor.field(None)

    @classmethod
    def choose(cls, kind: str, method: "str | Method | None" = None, **choices: Any) -> "Method":
        """Return the named method, or the default for this kind of set, with `choices` in place
        of its own strategies. A choice that is a table with no name changes only options.

        A combination that cannot work is refused.
        """
        if method is None:
            method = "point-model" if kind == "landmarks" else "elastic-mdl"
        base: Method = (
            method if isinstance(method, Method) else registry().find("method", str(method))
        )
        chosen = base.replaced(**choices)
        chosen._check(kind)
        return chosen

    def replaced(self, **choices: Any) -> "Method":
        """Return a copy with other strategies, unchecked."""
        for role in choices.keys() - ROLES.keys():
            raise StrategyError(f"There is no strategy role {role!r}. {suggestion(role, ROLES)}")
        result = self
        for role, interface in ROLES.items():
            if (choice := choices.get(role)) is None:
                continue
            current: Any = result.strategies[role]
            if isinstance(choice, Mapping) and choice.get("name", current.name) == current.name:
                choice = current.configured(**{k: v for k, v in choice.items() if k != "name"})
            strategy: Any = interface.resolve(choice)
            changes = {role: current.around(strategy) if role == "representation" else strategy}
            if role == "optimiser" and "warps" not in result.representation.provides:
                changes["reconstructor"] = result.chosen_reconstructor.driven_by(strategy)
            result = attrs.evolve(result, **changes)
        return result

    @property
    def chosen_reconstructor(self) -> Reconstructor:
        return self.reconstructor or Reconstructor.resolve(self.representation.reconstructor)

    @property
    def strategies(self) -> dict[str, Strategy]:
        return {role: getattr(self, role) or self.chosen_reconstructor for role in ROLES}

    def describe(self, *, strict: bool = False) -> dict[str, Any]:
        """Return the names and options from which `Method(**...)` makes it again."""
        parts = {role: part.describe(strict=strict) for role, part in self.strategies.items()}
        return {"name": self.name, **parts}

    def _unmet(self, kind: str) -> Iterator[str]:
        strategies = self.strategies.values()
        provided = {GIVEN.get(kind, "outlines")}.union(*(part.provides for part in strategies))
        for part in strategies:
            source = f"a set of kind {kind!r}"
            if part is not self.representation:
                source = f"the representation {self.representation.label!r} on {source}"
            for need in sorted(part.requires - provided):
                yield (
                    f"The {part.role} {part.label!r} needs {need}, "
                    f"which it cannot get from {source}."
                )

    def _check(self, kind: str) -> None:
        if not (reasons := list(self._unmet(kind))):
            return
        remedies = []
        for role, interface in ROLES.items():
            working = [n for n in registry().names(interface.role) if self._works(kind, role, n)]
            if working:
                remedies.append(f"the {interface.role} {listing(working, 3).replace(',', ' or')}")
        remedy = ", or ".join(remedies) or "the default method"
        raise StrategyError(f"{' '.join(reasons)} It would work with {remedy}.")

    def _works(self, kind: str, role: str, name: str) -> bool:
        try:
            return not any(self.replaced(**{role: name})._unmet(kind))
        except StrategyError:
            return False
