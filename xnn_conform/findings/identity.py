"""Identities tell one bug from another. Only an identity lets a known failure or a baseline excuse a failure."""

from signal import Signals
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, field

from ..core import Datatype
from ..core.names import check_names
from ..graph import Case
from ..ops import OPS
from ..runtime import FaultKind
from .classes import FaultClass
from .conditions import CONDITION_NAMES, NEEDS, conditions_of, largest_tensor, running_conditions_of
from .symptoms import Effect, Sighting

#: Stands for fp32, fp16 and bf16, where another of them fails as well.
ANY_FLOAT = "any float"
#: Stands for qint8 and quint8, where both fail.
QUANTIZED_CODES = "quantized"
#: Shrinking is greedy, so two cases of one bug end at sizes that differ by a small factor.
_SIZE_FACTOR = 4
#: Whether a case shrinks to no element, one or two says nothing about its bug.
_FEW_ELEMENTS = 2


def any_of_family(op: str) -> str:
    """Gives the name that stands for an operator where others of its family fail as well."""
    return f"any {OPS[op].family}"


class Identity(Sighting, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A sighting, and all that the shrunk case has. It does not stand for a case that has more. Lists are sorted."""

    #: One for each node.
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    kind: FaultKind
    fault_class: FaultClass = field(name="class")
    #: The elements of the largest tensor, where the case has one node and always fails.
    elements: Annotated[int, Meta(ge=0)] | None = None

    def matches(self, seen: "Identity") -> bool:
        """Says whether `seen` is the bug that this one records."""
        same_graph = sorted(self.ops) == sorted(seen.ops) and set(self.datatypes) == set(seen.datatypes)
        return same_graph and set(self.conditions) == set(seen.conditions) and self.may_match(seen)

    def may_match(self, seen: "Identity") -> bool:
        """Does the part of `matches` that needs no experiment on the case of `seen`."""
        return (
            self.fault_class is seen.fault_class
            and (self.kind is seen.kind or self.effect is Effect.wrong_shape)  # Garbage may look like a shape.
            and self.has_symptom_of(seen)
            and set(self.conditions).difference(NEEDS) == set(seen.conditions).difference(NEEDS)
            and self.has_error_like(seen.error)
            and _sizes_alike(self.elements, seen.elements)
        )

    def with_changes(self, **fields: Any) -> Self:
        return msgspec.structs.replace(self, **fields)

    def check_names(self) -> None:
        """Raises ValueError for a name that no failure can have."""
        check_names("operator", self.ops, [*OPS, *set(map(any_of_family, OPS))])
        check_names("datatype", self.datatypes, [*Datatype, ANY_FLOAT, QUANTIZED_CODES])
        check_names("condition", self.conditions, CONDITION_NAMES)
        check_names("signal", filter(None, [self.signal]), Signals.__members__)


def apparent_identity(case: Case, sighting: Sighting, kind: FaultKind, fault_class: FaultClass) -> Identity:
    """Gives the identity that a case has before experiments make it more general."""
    culprits = case.earlier or [case]
    ops = sorted(node.op for one in culprits for node in one.subgraph.nodes)
    datatypes = {str(value.datatype) for one in culprits for value in one.subgraph.values.values()}
    # Otherwise the case is only partly shrunk, or its size and settings follow from whatever it began as.
    is_minimal = case.attempts == 1 and not case.earlier and sighting.effect is not Effect.unchecked
    return Identity(
        **msgspec.structs.asdict(sighting),
        kind=kind,
        fault_class=fault_class,
        ops=tuple(ops),
        datatypes=tuple(sorted(datatypes)),
        conditions=tuple(sorted(conditions_of(case) if is_minimal else running_conditions_of(case))),
        elements=largest_tensor(case) if is_minimal and len(ops) == 1 else None,
    )


def _sizes_alike(recorded: int | None, seen: int | None) -> bool:
    if recorded is None or seen is None:
        return recorded is seen
    return max(recorded, seen) <= _SIZE_FACTOR * max(min(recorded, seen), _FEW_ELEMENTS)
