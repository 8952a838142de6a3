"""Derives each agent's observation layout and actions, as labels and as kernel rows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from prowess.bake.baked_encounter import BakedAgents
from prowess.bake.table_builder import ZERO
from prowess.kernel.layout.agents import (
    MAX_SEAT_FORMULAS,
    ActionTarget,
    AgentActionType,
    FeatureType,
)
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import (
    NONE,
    QUERY_TRUE,
    ActionType,
    DeliveryParameter,
    DeliveryShape,
    TargetingMode,
    TeamFilter,
)
from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.world.fights.agent_features import (
    Feature,
    Features,
    build_ability_features,
    build_default_features,
    build_formula_features,
    get_span_rows,
)
from prowess.world.fights.fights import Fights

UNBOUNDED_DISTANCE = 1e12
OWN_BLOCK_COLUMN = 1  # of the default observation, after `time`
STANCE_RANGES = {
    "approach": (0.0, 0.0),
    "retreat": (UNBOUNDED_DISTANCE, UNBOUNDED_DISTANCE),
    "hold": (0.0, UNBOUNDED_DISTANCE),
}
STATIC_FEATURE_TYPES = (
    FeatureType.ATTRIBUTE,
    FeatureType.CONSTANT,
    FeatureType.IS_KIND,
    ActorOperation.HAS_TAG,
)
COMPASS_DIRECTIONS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}


class ActionRow(NamedTuple):
    """A row of the kernel's `agent_actions`."""

    action_type: AgentActionType
    asset_index: int = 0
    target: int = 0
    min_distance: float = 0.0
    max_distance: float = inf
    direction_x: float = 0.0
    direction_z: float = 0.0


class Side(NamedTuple):
    """The allies or the enemies of an agent."""

    seat_indices: list[int]
    blocks: dict[str, int]
    """For the label of each observed block, its index in `observed_seats`."""


def _get_block_part(feature: Feature) -> str:
    """Return the field of `agent_config` whose range holds this feature of a block."""
    if feature.is_relative:
        return "relative_features"
    return "static_features" if feature.feature_type in STATIC_FEATURE_TYPES else "dynamic_features"


class AgentSpaces:
    """The labels and kernel rows of the agents that `add_agents` is given."""

    def __init__(self, fights: Fights, baked: BakedAgents, scales: Mapping[str, float]) -> None:
        self._fights, self._catalog = fights, fights.world.catalog
        self._baked, self._settings = baked, baked.settings
        self.feature_labels: dict[str, tuple[str, ...]] = {}
        self.action_labels: dict[str, tuple[str, ...]] = {}
        self.tactics = fights._engine.shared["tactics"].used_rows.copy()
        self.tables: dict[str, list[Any]] = {
            "observation_features": [],
            "agent_actions": [],
            "agent_specs": [],
            "seat_lists": [],
            "seat_specs": [],
            "seat_formulas": [  # in the order of `SeatFormulaIndex`
                (baked.sight,),
                *((baked.rewards.get(name, ZERO),) for name in ("own", "allies", "enemies")),
            ],
        }
        """The rows of each kernel table."""
        self.max_block_count = 0
        self._formula_indices: dict[object, int] = {}
        self._features = features = (
            build_formula_features(baked, fights.encounter.bounds)
            if baked.features
            else build_default_features(self._catalog, baked, scales)
        )
        self.state_labels = tuple(
            seat.name + label for seat in fights.seats for label in features.state
        )
        self._feature_ranges = {
            part: self._append_features(features.others, block_part=part)
            for part in ("static_features", "dynamic_features", "relative_features")
        }
        self._feature_ranges["state_features"] = self._append_features(features.state)
        for team_number, team in enumerate(fights.teams, 1):
            size = sum(seat.team == team for seat in fights.seats)
            self.tables["seat_specs"] += [(team_number, (rank + 1) / size) for rank in range(size)]
        health_indices = self._catalog.tables["ids"][slice(*fights._lineup.baked_encounter.health)]
        self._health_index = int(health_indices[0]) if len(health_indices) else NONE

    def _append_rows(self, table: str, rows: Iterable[Any]) -> tuple[int, int]:
        start = len(self.tables[table])
        self.tables[table].extend(rows)
        return start, len(self.tables[table])

    def _share_formula(self, feature: Feature) -> Feature:
        """Move a formula that reads no target to `seat_formulas`, where equal ones share a row."""
        if feature.feature_type != FeatureType.FORMULA or feature.is_relative:
            return feature
        code = self._catalog.tables["code"][slice(*feature.formula.code)]
        key, formulas = (*code.tolist(), feature.formula.constant), self.tables["seat_formulas"]
        if key not in self._formula_indices:
            if len(formulas) == MAX_SEAT_FORMULAS:
                return feature
            self._formula_indices[key] = len(formulas)
            formulas.append((feature.formula,))
        index = self._formula_indices[key]
        return feature._replace(feature_type=FeatureType.SEAT_FORMULA, asset_index=index)

    def _append_features(
        self,
        features: Features,
        columns: Iterable[int] | None = None,
        block_part: str | None = None,
    ) -> tuple[int, int]:
        numbered = zip(
            map(self._share_formula, features.values()),
            columns or range(len(features)),
            strict=True,
        )
        selected = [pair for pair in numbered if block_part in (None, _get_block_part(pair[0]))]
        selected.sort(key=lambda pair: pair[0].feature_type)
        remaining_counts = Counter(feature.feature_type for feature, _ in selected)
        rows = []
        for feature, column in selected:
            rows.append((*feature[:-1], column, remaining_counts[feature.feature_type]))
            remaining_counts[feature.feature_type] -= 1
        return self._append_rows("observation_features", rows)

    def build_config(self) -> dict[str, Any]:
        """Return the fields of the kernel's `agent_config`, except for the squad count."""
        baked, settings, encounter = self._baked, self._settings, self._fights.encounter
        return self._feature_ranges | {
            "seat_count": len(self._fights.seats),
            "observation_size": max(map(len, self.feature_labels.values())),
            "action_count": max(map(len, self.action_labels.values())),
            "max_block_count": self.max_block_count,
            "block_size": len(self._features.others),
            "state_block_size": len(self._features.state),
            "frames_per_step": min(
                settings.frames, int(2 * encounter.time_limit / encounter.dt) + 2
            ),
            "dt": convert_to_flicks(encounter.dt),
            "time_limit": convert_to_flicks(encounter.time_limit),
            "health_attribute": self._health_index,
            "aim_distance": settings.aim,
            "win_reward": settings.reward.win if settings.reward else 1.0,
            "loss_reward": settings.reward.loss if settings.reward else -1.0,
            "defeated": self._fights._lineup.baked_encounter.defeated,
            "own_weight": settings.shaping,
            "has_sight": settings.sight is not None,
            "needs_line_of_sight": settings.line_of_sight,
            "scales_by_sight": settings.sight is not None and bool(baked.features),
            "observes_foe": settings.foe != "none",
            "has_reward_formulas": bool(baked.rewards),
            "masks_owner_checks": settings.mask == "rules",
            "controls_movement": isinstance(settings.movement, str),
            "has_move_inputs": settings.movement == "continuous",
            "own_block_column": NONE if baked.features else OWN_BLOCK_COLUMN,
            "cursor": NONE,
        }

    def _list_abilities(self, seat_index: int) -> list[int]:
        """Return the abilities of the fighter's kind, of all effects, and of its builds."""
        tables = self._catalog.tables
        kind = tables["kinds"][self._catalog.kinds.id(self._fights.seats[seat_index].kind)]
        grants = tables["effects"]["grants"]
        spans = [kind["grants"], *grants[grants["stop"] > grants["start"]]]
        indices = [
            int(grant["ability"])
            for span in spans
            for grant in get_span_rows(tables["grant_defs"], span)
        ]
        builds = self._fights._lineup.builds[self._fights.seats[seat_index].group]
        indices += [
            self._catalog.abilities.id(name) for build in builds for name in build.abilities
        ]
        return list(dict.fromkeys(indices))

    def _split_seats(self, seat_index: int) -> tuple[list[int], list[int]]:
        """Return the indices of the seat's allies and of its enemies."""
        seats, team = self._fights.seats, self._fights.seats[seat_index].team
        others = [index for index in range(len(seats)) if index != seat_index]
        allies = [index for index in others if seats[index].team == team]
        return allies, [index for index in others if seats[index].team != team]

    def _count_blocks(self, seat_indices: Iterable[int]) -> tuple[int, int]:
        """Return the numbers of ally and enemy blocks that fit every one of the seats."""
        counts = [tuple(map(len, self._split_seats(index))) for index in seat_indices]
        ally_count, enemy_count = map(max, zip(*counts, strict=True))
        has_summons = (self._catalog.tables["actions"]["kind"] == ActionType.SPAWN).any()
        if enemy_count == 1 and not has_summons and self._settings.foe != "none":
            enemy_count = 0  # the only enemy is always the foe
        return min(ally_count, self._settings.others), min(enemy_count, self._settings.others)

    def _build_side(self, noun: str, seat_indices: list[int], blocks: range) -> Side:
        labels = [f"{noun} {number + 1}" for number in range(len(blocks))]
        if len(seat_indices) <= len(blocks):
            labels[: len(seat_indices)] = (self._fights.seats[index].name for index in seat_indices)
        return Side(seat_indices, dict(zip(labels, blocks, strict=True)))

    def _list_targets(self, index: int, allies: Side, enemies: Side) -> dict[str, int]:
        """Return the ability's possible targets, keyed by the suffix of the action's label."""
        ability, casters = self._catalog.tables["abilities"][index], self._catalog.tables["casters"]
        affects, needs_actor = TeamFilter.ALL, ability["require_target"] != QUERY_TRUE
        has_direction = is_aimed = False
        if ability["delivery"] != NONE:
            delivery = self._catalog.tables["deliveries"][ability["delivery"]]
            affects = delivery["affects"]
            needs_actor |= delivery["shape"] == DeliveryShape.TARGET
            is_aimed = delivery["at_target"] or delivery["shape"] == DeliveryShape.PROJECTILE
            has_direction = is_aimed or delivery["shape"] == DeliveryShape.ARC
        takes_point = self._settings.aim > 0 and has_direction and not needs_actor
        point: dict[str, int] = {" at point": ActionTarget.POINT} if takes_point else {}
        if not (needs_actor or is_aimed):
            return {"": ActionTarget.FOE} | point
        targets_self = set(
            (casters["aim"][casters["ability"] == index] == TargetingMode.SELF).tolist()
        )
        if affects == TeamFilter.ALL and len(targets_self) == 1:
            # If the delivery allows any team, infer the intended one from the casters.
            affects = TeamFilter.ALLIES if True in targets_self else TeamFilter.ENEMIES
        targets: dict[str, int] = {}
        if affects != TeamFilter.ALLIES:
            targets |= {} if self._settings.foe == "none" else {"foe": ActionTarget.FOE}
            targets |= enemies.blocks
        if affects != TeamFilter.ENEMIES:
            targets |= {"self": ActionTarget.SELF} | allies.blocks
        is_sole_target = len(targets) == 1
        return {"" if is_sole_target else f" on {name}": targets[name] for name in targets} | point

    def _get_max_distance(self, ability: int) -> float:
        """Return the ability's range if it is a constant, and otherwise inf."""
        tables = self._catalog.tables
        if (index := tables["abilities"]["delivery"][ability]) == NONE:
            return inf
        delivery = tables["deliveries"][index]
        parameter = tables["delivery_parameters"][
            delivery["first_parameter"] + DeliveryParameter.RANGE
        ]
        is_formula = len(get_span_rows(tables["code"], parameter["code"])) > 0
        if delivery["shape"] != DeliveryShape.TARGET or is_formula:
            return inf
        return max(float(parameter["constant"]), 0.0)

    def _add_stances(self, tactics_index: int) -> dict[str, ActionRow]:
        """Add a copy of the fighter's tactics for each stance's range, and return the actions."""
        if (
            self._settings.movement is not True
            or self.tactics[tactics_index]["speed"].item() == ZERO
        ):
            return {}
        indices = {"keep range": tactics_index}
        for stance, distances in STANCE_RANGES.items():
            row = self.tactics[[tactics_index]]
            row["min_distance"], row["max_distance"] = distances
            indices[stance], self.tactics = len(self.tactics), np.concatenate([self.tactics, row])
        ranges = self.tactics[["min_distance", "max_distance"]]
        return {
            stance: ActionRow(AgentActionType.STANCE, index, 0, *ranges[index].item())
            for stance, index in indices.items()
        }

    def _build_actions(
        self, seat_index: int, allies: Side, enemies: Side
    ) -> tuple[list[tuple[str, ActionRow]], Features]:
        """Return the agent's labelled actions, and the features that describe their state."""
        catalog, features = self._catalog, Features()
        actions = [
            (label, ActionRow(AgentActionType.WALK, direction_x=x, direction_z=z))
            for label, (x, z) in COMPASS_DIRECTIONS.items()
            if self._settings.movement == "compass"
        ]
        actions.append(("wait", ActionRow(AgentActionType.WAIT)))
        for index in self._list_abilities(seat_index):
            max_distance = self._get_max_distance(index)
            for suffix, target in self._list_targets(index, allies, enemies).items():
                action = ActionRow(AgentActionType.ACTIVATE, index, target, 0.0, max_distance)
                actions.append((catalog.abilities[index] + suffix, action))
            features |= build_ability_features(catalog, index)
        for index, button in enumerate(catalog.buttons):
            actions.append((f"press {button}", ActionRow(AgentActionType.PRESS, index)))
            actions.append((f"release {button}", ActionRow(AgentActionType.RELEASE, index)))
            features[f"is_down({button})"] = Feature(ActorOperation.GET_BUTTON, index)
        for stance, action in self._add_stances(len(catalog.kinds) + seat_index).items():
            actions.append((stance, action))
            features[f"moving({stance})"] = Feature(FeatureType.USES_STANCE, action.asset_index)
        if self._settings.foe == "chosen":
            for label, block in enemies.blocks.items():
                actions.append((f"target {label}", ActionRow(AgentActionType.SELECT_FOE, 0, block)))
        return actions, features

    def _compute_reward_weights(self, allies: list[int], enemies: list[int]) -> tuple[float, float]:
        """`allies` includes the agent. Without formulas, a seat's value is its health."""
        shaping = self._settings.shaping
        if self._baked.rewards:
            return shaping / len(allies), shaping / len(enemies)
        if self._health_index == NONE:
            return 0.0, 0.0
        name = self._catalog.attributes[self._health_index]
        ally_total, enemy_total = (
            sum(abs(self._fights.fighters(index)[0][name]) for index in side)
            for side in (allies, enemies)
        )
        return ally_total and shaping / ally_total, enemy_total and -shaping / enemy_total

    def add_agents(self, seat_indices: Sequence[int], aligned_indices: Iterable[int]) -> None:
        """Add agents whose blocks of allies and enemies also fit the seats `aligned_indices`."""
        ally_count, enemy_count = self._count_blocks({*seat_indices, *aligned_indices})
        self.max_block_count = max(self.max_block_count, ally_count + enemy_count)
        reward_weights: dict[str, tuple[float, float]] = {}
        for seat_index in seat_indices:
            allies, enemies = self._split_seats(seat_index)
            if (team := self._fights.seats[seat_index].team) not in reward_weights:
                reward_weights[team] = self._compute_reward_weights([seat_index, *allies], enemies)
            self._add_agent(
                seat_index,
                self._build_side("ally", allies, range(ally_count)),
                self._build_side("enemy", enemies, range(ally_count, ally_count + enemy_count)),
                reward_weights[team],
            )

    def _add_agent(
        self, seat_index: int, allies: Side, enemies: Side, reward_weights: tuple[float, float]
    ) -> None:
        actions, action_features = self._build_actions(seat_index, allies, enemies)
        observed = ["foe"] * (self._settings.foe != "none") + [*allies.blocks, *enemies.blocks]
        block_labels = [name + label for name in observed for label in self._features.others]
        # Own features precede the blocks by default, and follow them with `observe`.
        leading, trailing = self._features.own, action_features
        if self._baked.features:
            leading, trailing = {}, self._features.own
        labels = (*leading, *block_labels, *trailing)
        columns = [*range(len(leading)), *range(len(labels) - len(trailing), len(labels))]
        own_features = leading | trailing
        if not self._baked.features:
            # The kernel copies the features that the agent's own block shares with all others.
            for column, feature in enumerate(self._features.others.values(), OWN_BLOCK_COLUMN):
                if not feature.is_relative:
                    del own_features[labels[column]]
                    columns.remove(column)
        name = self._fights.seats[seat_index].name
        self.feature_labels[name] = labels
        self.action_labels[name] = tuple(label for label, _ in actions)
        tactics_index = len(self._catalog.kinds) + seat_index
        tactics = self.tactics[["min_distance", "max_distance", "speed", "score"]]
        self.tables["agent_specs"].append(
            (
                seat_index,
                self._append_rows("agent_actions", (action for _, action in actions)),
                self._append_features(own_features, columns),
                self._append_rows("seat_lists", allies.seat_indices),
                self._append_rows("seat_lists", enemies.seat_indices),
                len(allies.blocks),
                len(enemies.blocks),
                len(leading),
                tactics_index,
                *tactics[tactics_index].item(),
                *reward_weights,
            )
        )
        if isinstance(self._settings.movement, str):
            tactics[tactics_index] = (
                0.0,
                UNBOUNDED_DISTANCE,
                ZERO,
                tactics[tactics_index]["score"],
            )
