"""Formula scopes, which determine the valid names and how actors are read."""

from dataclasses import dataclass, field
from enum import Enum

from prowess.bake.table_builder import RowFields


class FormulaContext(Enum):
    """The kind of asset field that contains a formula. The values are used in messages."""

    HELD_MODIFIER = "a held modifier"
    EFFECT = "an effect"
    FOLLOW_UP = "a follow-up"
    ABILITY = "an ability"
    CASTER = "a caster"
    STATE = "a state"
    DERIVED_ATTRIBUTE = "a derived attribute"


EFFECT_CONTEXTS = (FormulaContext.HELD_MODIFIER, FormulaContext.EFFECT, FormulaContext.FOLLOW_UP)


@dataclass(slots=True)
class Dependencies:
    """The terms and caller values that one asset's formulas, filters and actions read."""

    source_terms: set[int] = field(default_factory=set)
    target_terms: set[int] = field(default_factory=set)
    live_terms: set[int] = field(default_factory=set)
    stored_terms: set[int] = field(default_factory=set)
    required_keys: set[int] = field(default_factory=set)
    """Caller keys with no default."""
    inheriting_effects: set[int] = field(default_factory=set)
    """Effects that inherit this effect's source terms."""
    reads_elapsed_time: bool = False
    """Whether a live held modifier reads `elapsed`."""

    def merge_from(self, other: Dependencies) -> None:
        self.source_terms |= other.source_terms
        self.target_terms |= other.target_terms
        self.live_terms |= other.live_terms
        self.reads_elapsed_time |= other.reads_elapsed_time
        self.stored_terms |= other.stored_terms
        self.required_keys |= other.required_keys


@dataclass(slots=True)
class Scope:
    formula_context: FormulaContext
    dependencies: Dependencies = field(default_factory=Dependencies)
    let_terms: dict[str, int] = field(default_factory=dict)
    """The term index of each `let` of the current calculation."""
    referenced_names: dict[str, None] = field(default_factory=dict)
    """The `let` names, or for a derived attribute the attribute names, read in this scope."""
    reads_request_target: bool = False
    """In an ability: whether `target` is the request's target instead of the owner."""
    nearby_counts: list[RowFields] = field(default_factory=list)
    """In a caster: the `nearby_counts` row of each `enemies_within` and `allies_within`."""

    def with_request_target(self, reads_request_target: bool) -> Scope:
        if reads_request_target == self.reads_request_target:
            return self
        return Scope(
            self.formula_context,
            self.dependencies,
            self.let_terms,
            self.referenced_names,
            reads_request_target,
            self.nearby_counts,
        )
