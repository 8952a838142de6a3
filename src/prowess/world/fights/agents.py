"""Controls fighters of many fights through arrays of observations and actions."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Floats, check_integer
from prowess.bake import Catalog
from prowess.kernel.layout.agents import MAX_OBSERVATION_VALUE
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.enums import NONE
from prowess.world.errors import LimitError
from prowess.world.fights.agent_features import measure_attribute_scales
from prowess.world.fights.agent_settings import resolve_settings
from prowess.world.fights.agent_spaces import AgentSpaces
from prowess.world.fights.agent_tables import (
    check_actions,
    install_agent_tables,
    install_tables,
    write_actions,
)
from prowess.world.fights.fights import Fights
from prowess.world.fights.lineup import Lineup
from prowess.world.fights.policy import Policy, PolicyFunction
from prowess.world.runtime.commands import get_address
from prowess.world.state import snapshots
from prowess.world.world import MAX_FLICKS, create_time_limit_error

MAX_OBSERVATION_VALUES = 200_000_000  # in one batch of observations and masks
REWARD_OPTIONS = ("reward", "shaping")
_STEP_AGENTS, _OBSERVE_AGENTS = int(Command.STEP_AGENTS), int(Command.OBSERVE_AGENTS)

Buffers = tuple[NDArray[np.float32], NDArray[np.int8]]
"""Observations and action masks, indexed by fight and agent."""


class Observation(NamedTuple):
    """Arrays indexed by fight and agent, except `health`, which is by fight and seat."""

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    health: Floats


class StepResult(NamedTuple):
    """Arrays indexed by fight and agent."""

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    rewards: Floats
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    outcomes: NDArray[np.int8]


class _Group(NamedTuple):
    """Consecutive agents that the caller, or one policy, controls."""

    agents: slice
    width: int
    choices: int
    function: PolicyFunction | None

    def select_rows(self, buffers: Buffers) -> Buffers:
        return buffers[0][:, self.agents, : self.width], buffers[1][:, self.agents, : self.choices]


def _merge_options(options: dict[str, Any], policies: Iterable[Any]) -> dict[str, Any]:
    """Return `options` and those of the policies, which share one step with the agents."""
    for policy in policies:
        if not callable(policy):
            raise TypeError(f"A policy must be a Policy or a function, not {policy!r:.60}.")
        for name, value in policy.options.items() if isinstance(policy, Policy) else ():
            if name not in REWARD_OPTIONS and options.setdefault(name, value) != value:
                raise ValueError(
                    f"A policy was trained with {name}={value!r:.60}, but this fight has "
                    f"{options[name]!r:.60}. All agents of a fight need the same options."
                )
    return options


class Agents:
    """`count` fights of an encounter, in which the seats, groups or teams in `controlled` are
    agents. By default every seat is one, unless `policies` assigns it a frozen policy.

    Agents of different kinds are padded to one width: with zeros, and with actions that wait.
    `fight_options` are passed to `fights_class`. docs/agents.md describes the `options`.
    """

    LARGEST = MAX_OBSERVATION_VALUE
    """The maximum absolute value of an observed number."""

    def __init__(
        self,
        catalog: Catalog,
        encounter: str | None = None,
        count: int = 1,
        *,
        controlled: Iterable[str] | None = None,
        lineup: Mapping[str, str] | None = None,
        policies: Mapping[str, Policy | PolicyFunction] | None = None,
        fight_options: Mapping[str, Any] | None = None,
        fights_class: type[Fights] = Fights,
        **options: Any,
    ) -> None:
        resolved_lineup, policies = Lineup(catalog, encounter, lineup), dict(policies or {})
        seat_groups = self._assign_seats(resolved_lineup, controlled, policies)
        self.seats = seat_groups[0]
        """Each agent's index in `fights.seats`."""
        self.names = tuple(resolved_lineup.seats[seat].name for seat in self.seats)
        self._lineup, self._options = dict(lineup or {}), _merge_options(options, policies.values())
        catalog, baked = resolve_settings(catalog, resolved_lineup.name, self._options)
        seeds = np.broadcast_to(0, check_integer(count, "The number of fights", 1))
        all_names = [resolved_lineup.seats[seat].name for seats in seat_groups for seat in seats]
        fight_options = {"tallies": False, **(fight_options or {})}
        self.fights = fights = fights_class(
            catalog, encounter, seeds, lineup=lineup, controlled=all_names, **fight_options
        )
        self._engine = fights._engine
        trained = [policy for policy in policies.values() if isinstance(policy, Policy)]
        self._scales = dict(
            trained[0].attribute_scales if trained else measure_attribute_scales(fights)
        )
        self._spaces = spaces = AgentSpaces(fights, baked, self._scales)
        self._groups = self._add_groups(resolved_lineup, seat_groups, list(policies.values()))
        self.features = {name: spaces.feature_labels[name] for name in self.names}
        """For each agent, the label of each number in its observation."""
        self.actions = {name: spaces.action_labels[name] for name in self.names}
        """For each agent, the label of each discrete action."""
        self.state_features = spaces.state_labels
        self.width, self.choices = self._groups[0].width, self._groups[0].choices
        self.inputs: tuple[str, ...] = ("move_x", "move_z") * (
            baked.settings.movement == "continuous"
        ) + ("aim_x", "aim_z") * (baked.settings.aim > 0)
        """The continuous numbers of an action. With any, a score for each action follows them."""
        self.frames = baked.settings.frames
        self._install_tables(len(all_names))

    @staticmethod
    def _assign_seats(
        lineup: Lineup, controlled: Iterable[str] | None, policies: Mapping[str, Any]
    ) -> list[tuple[int, ...]]:
        """Return the seats of the caller, and then those of each policy."""
        groups = [tuple(sorted(lineup.find_fighter_indices(name))) for name in policies]
        policy_seats = [seat for group in groups for seat in group]
        if controlled is None:
            own_seats = tuple(sorted(set(range(len(lineup.seats))) - set(policy_seats)))
        else:
            has_agents = controlled != () or not policies
            own_seats = lineup.find_agent_indices(controlled) if has_agents else ()
        all_seats = [*own_seats, *policy_seats]
        for seat in policy_seats:
            if all_seats.count(seat) > 1:
                raise ValueError(
                    f"{lineup.seats[seat].name} is named more than once in `controlled` and "
                    "`policies`. A fighter can have only one controller."
                )
        return [own_seats, *groups]

    def _add_groups(
        self, lineup: Lineup, seat_groups: list[tuple[int, ...]], policies: list[Any]
    ) -> list[_Group]:
        """Add all agents to the spaces. A plain function shares the caller's layout."""
        spaces, groups, first_agent = self._spaces, [], 0
        controllers = list(zip(seat_groups, [None, *policies], strict=True))
        shared_seats = [
            seat
            for seats, policy in controllers
            if not isinstance(policy, Policy)
            for seat in seats
        ]
        self._aligned_names = tuple(lineup.seats[seat].name for seat in shared_seats)
        seat_indices = {seat.name: index for index, seat in enumerate(lineup.seats)}
        for seats, policy in controllers:
            aligned_seats = shared_seats
            if isinstance(policy, Policy):
                aligned_seats = [seat_indices[it] for it in policy.aligned if it in seat_indices]
            if seats:
                spaces.add_agents(seats, aligned_seats)
        for seats, policy in controllers:
            names = self._aligned_names
            if isinstance(policy, Policy):
                names = tuple(lineup.seats[seat].name for seat in seats)
            width, choices = (
                max((len(labels[name]) for name in names), default=0)
                for labels in (spaces.feature_labels, spaces.action_labels)
            )
            if isinstance(policy, Policy):
                self._check_policy_fits(policy, names, width, choices)
                width, choices = policy.observation_size, policy.action_count
            agents = slice(first_agent, first_agent + len(seats))
            groups.append(_Group(agents, width, choices, policy))
            first_agent = agents.stop
        return groups

    @staticmethod
    def _check_policy_fits(
        policy: Policy, names: tuple[str, ...], width: int, choices: int
    ) -> None:
        is_padded = set(names) < set(policy.aligned)  # it also plays seats that may be wider
        sizes, expected_sizes = (width, choices), (policy.observation_size, policy.action_count)
        if sizes != expected_sizes and not (
            is_padded and np.less_equal(sizes, expected_sizes).all()
        ):
            raise ValueError(
                f"The policy takes {expected_sizes[0]} features and {expected_sizes[1]} actions, "
                f"but {', '.join(names):.100} would have {width} and {choices}. Train it in those "
                "seats, with the same assets and options."
            )

    def _install_tables(self, agent_count: int) -> None:
        fights, spaces, engine = self.fights, self._spaces, self._engine
        width = max(group.width for group in self._groups)
        choices = max(group.choices for group in self._groups)
        value_count = len(fights) * agent_count * (width + choices)
        if value_count > MAX_OBSERVATION_VALUES:
            raise LimitError(
                f"One step would observe {value_count:,} numbers; the limit is "
                f"{MAX_OBSERVATION_VALUES:,}. Use fewer fights."
            )
        self._shapes = (len(fights), agent_count, width), (len(fights), agent_count, choices)
        self._config = spaces.build_config() | {"observation_size": width, "action_count": choices}
        install_agent_tables(engine, spaces.tables, self._config, len(fights))
        self._states = engine.shared["agent_states"].used_rows.reshape(len(fights), agent_count)
        self._first_state = engine.storage.get_row(engine.shared["agent_states"])
        self._seat_handles = (
            engine.shared["seat_states"].used_rows["handle"][:-1].reshape(len(fights), -1)
        )
        self._last_start_time = MAX_FLICKS - self._config["frames_per_step"] * self._config["dt"]
        self._fights_token: object = None
        self._buffers: Buffers | None = None
        self._single_buffers: Buffers | None = None
        install_tables(engine, {"tactics": spaces.tactics})
        fights.reset(slice(None), fights.seeds)  # the first steering must use the agents' tactics

    def create_policy(self, function: PolicyFunction) -> Policy:
        """Return `function` as a policy that is given these agents' observations anywhere."""
        if not callable(function):
            raise TypeError(f"function must be callable, not {function!r:.60}.")
        return Policy(
            function, self.fights.name, self._lineup, self._options, self.names,
            self._aligned_names, self._scales, self.width, self.choices,
        )  # fmt: skip

    def _prepare_call(self, operation_name: str) -> None:
        engine = self._engine
        snapshots.check_idle(engine, operation_name)
        if engine.fights_token is not self._fights_token:
            self._fights_token = engine.fights_token
            self._seat_handles[:] = self.fights._ids.T
            if engine.clock.frame == 0:  # `restart` restores the tactics, and reuses handles
                install_tables(engine, {"tactics": self._spaces.tactics})
                engine.shared["seat_states"].used_rows["initialized_handle"] = 0
        if engine.clock.now > self._last_start_time:
            raise create_time_limit_error(engine.clock.now)

    def check_actions(self, actions: Any, count: int) -> None:
        """Raise an error unless `actions` holds a valid action for each of `count` agents."""
        check_actions(actions, count, self.choices, self.inputs)

    def check_buffers(self, out: Buffers, row_shape: tuple[int, ...]) -> None:
        """Raise an error unless the kernel can write observations and masks of `row_shape`."""
        if not isinstance(out, tuple | list) or len(out) != 2:
            raise TypeError("out must be a pair of arrays: (observations, action masks).")
        expected = zip(("observations", "masks"), out, (np.float32, np.int8), strict=True)
        for (name, array, dtype), size in zip(expected, (self.width, self.choices), strict=True):
            shape = (*row_shape, size)
            if not (
                isinstance(array, np.ndarray)
                and (array.shape, array.dtype) == (shape, dtype)
                and array.flags.c_contiguous
                and array.flags.behaved
            ):
                raise ValueError(
                    f"The buffer for {name} must be a writable, contiguous {dtype.__name__} array "
                    f"of shape {shape}."
                )

    def _run_observing_command(self, command: int, out: Buffers | None, option: int = 0) -> Buffers:
        """Run `command`, and return the caller's observations and masks, in `out` if given."""
        if out is not None:
            self.check_buffers(out, (len(self.fights), len(self.seats)))
        has_policies = len(self._groups) > 1
        buffers = self._buffers if has_policies else out
        if buffers is None:
            buffers = np.empty(self._shapes[0], np.float32), np.empty(self._shapes[1], np.int8)
        self._buffers = buffers
        self._engine.run_agent_command(
            command, get_address(buffers[0]), get_address(buffers[1]), option
        )
        if not has_policies:
            return buffers
        observations, masks = self._groups[0].select_rows(buffers)
        if out is None:
            return observations.copy(), masks.copy()
        out[0][:], out[1][:] = observations, masks
        return out

    def _write_actions(self, actions: Any) -> None:
        if self._buffers is None:
            self._run_observing_command(_OBSERVE_AGENTS, None)
            assert self._buffers is not None
        for group in self._groups:
            observations, masks = group.select_rows(self._buffers)
            if group.function is not None:
                actions = group.function(
                    observations.reshape(-1, group.width), masks.reshape(-1, group.choices)
                )
            if masks.shape[1]:
                write_actions(self._states[:, group.agents], actions, masks, self.inputs)

    def observe(self, out: Buffers | None = None) -> Observation:
        """Return each agent's observation and its mask of valid actions."""
        self._prepare_call("observe()")
        fights, health = self.fights, np.zeros((len(self.fights), len(self.fights.seats)))
        buffers = self._run_observing_command(_OBSERVE_AGENTS, out)
        if (index := self._config["health_attribute"]) != NONE:
            is_present = self._engine.shared["seat_states"].used_rows["is_present"][:-1]
            is_present = is_present.reshape(health.shape)
            actors = fights.world.select(fights._ids.T[is_present])
            health[is_present] = actors[fights.world.catalog.attributes[index]]
        return Observation(*buffers, health)

    def reset(self, which: Any, seeds: Any, out: Buffers) -> None:
        """Restart the fights `which`, and replace their rows in `out` with first observations."""
        self._prepare_call("reset()")
        self.fights.reset(which, seeds)
        # Only these seats changed, so spare `_prepare_call` the copy of all handles.
        self._fights_token = self._engine.fights_token
        self._seat_handles[which] = self.fights._ids.T[which]
        skips_others = self._buffers is not None or len(self._groups) == 1
        self._run_observing_command(_OBSERVE_AGENTS, out, skips_others)

    def get_state(self) -> NDArray[np.float32]:
        """Return the features of every seat of each fight, whoever can see it."""
        self._prepare_call("get_state()")
        state = np.zeros((len(self.fights), len(self.state_features)), np.float32)
        self._engine.run_agent_command(Command.WRITE_AGENT_STATES, get_address(state))
        return state

    def act(self, actions: Any) -> None:
        """Request one action for each fight and agent, for the next frame of `fights.step`."""
        self._prepare_call("act()")
        self._write_actions(actions)
        self._engine.run_agent_command(Command.QUEUE_AGENT_ACTIONS, option=1)

    def act_by_policies(self) -> None:
        """As `observe` and then `act`, where `policies` control every agent."""
        self._prepare_call("act()")
        self._run_observing_command(_OBSERVE_AGENTS, None)
        self.act(())

    def hold_actions(self) -> None:
        """Request the actions of the last `act` again, for one more frame."""
        self._prepare_call("hold_actions()")
        self._engine.run_agent_command(Command.QUEUE_AGENT_ACTIONS)

    def step(self, actions: Any, out: Buffers | None = None) -> StepResult:
        """Hold one action for each fight and agent for `frames` frames, and observe."""
        self._prepare_call("step()")
        self._write_actions(actions)
        buffers = self._run_observing_command(_STEP_AGENTS, out)
        states = self._states[:, self._groups[0].agents]
        fields = ("reward", "is_terminated", "is_truncated", "outcome")
        return StepResult(*buffers, *(states[field].copy() for field in fields))

    def step_single(self, action: Any) -> tuple[Any, Any, float, bool, bool, int]:
        """As `step` for one agent in one fight, but faster, and with scalars for all but arrays."""
        state = self._first_state
        is_index = type(action) is int or isinstance(action, np.integer)
        if self._states.size > 1 or self.inputs or not (is_index and 0 <= action < self.choices):
            observation, mask = (array[0, 0] for array in self.step(action)[:2])
        else:
            self._prepare_call("step()")
            if self._single_buffers is None:
                buffers = np.empty(self.width, np.float32), np.empty(self.choices, np.int8)
                self._single_buffers = buffers
                self._single_addresses = get_address(buffers[0]), get_address(buffers[1])
            state.action_index = action
            self._engine.run_agent_command(_STEP_AGENTS, *self._single_addresses)
            observation, mask = self._single_buffers[0].copy(), self._single_buffers[1].copy()
        end_flags = state.is_terminated, state.is_truncated
        return observation, mask, state.reward, *end_flags, state.outcome
