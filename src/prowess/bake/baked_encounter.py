"""The baked form of an encounter. Importing it does not import the asset models."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from prowess.bake.table_builder import ZERO, BakedMagnitude, IndexRange

if TYPE_CHECKING:
    from prowess.assets import AgentSettings, Encounter

MAX_OBSERVED_COUNT = 1024


class BakedFeature(NamedTuple):
    feature_type: int
    asset_index: int
    formula: BakedMagnitude = ZERO
    is_relative: bool = False
    """Whether it depends on the observer."""


@dataclass(frozen=True)
class BakedAgents:
    settings: AgentSettings
    sight: BakedMagnitude
    features: dict[str, dict[str, BakedFeature]]
    """By the key of `observe`, and then by label. It is empty without `observe`."""
    rewards: dict[str, BakedMagnitude]


EVENT_INFIX = ".events."


def get_event_effect_name(encounter: str, index: int) -> str:
    """Return the name of the generated effect that runs a timed event."""
    return f"{encounter}{EVENT_INFIX}{index}"


@dataclass(frozen=True)
class BakedTactics:
    """A field that is None was omitted, and defaults to the tactics of the actor's kind."""

    move: tuple[BakedMagnitude, float, float] | None = None
    score: BakedMagnitude | None = None
    opener: IndexRange | None = None
    priorities: IndexRange | None = None


@dataclass(frozen=True)
class BakedEncounter:
    model: Encounter
    agents: BakedAgents
    health: IndexRange
    defeated: BakedMagnitude
    victorious: BakedMagnitude
    tactics: dict[str, BakedTactics]
    fighters: dict[str, list[BakedTactics]]
    """Each fighter's tactics, by team."""
    builds: dict[str, BakedTactics]

    def list_formulas(self) -> list[BakedMagnitude]:
        """Return the magnitudes that the kernel evaluates, and that no catalog table holds."""
        agents = self.agents
        formulas = [self.defeated, self.victorious, agents.sight, *agents.rewards.values()]
        for group in agents.features.values():
            formulas += [feature.formula for feature in group.values()]
        for tactics in chain(self.tactics.values(), self.builds.values(), *self.fighters.values()):
            formulas += [tactics.move[0] if tactics.move else ZERO, tactics.score or ZERO]
        return formulas
