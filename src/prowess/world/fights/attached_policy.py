"""Runs a trained policy on actors of a game's world."""

from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from prowess.arguments import Integers
from prowess.assets import UnknownName
from prowess.kernel.layout.commands import ActorOperation, Command
from prowess.kernel.layout.enums import CasterMode
from prowess.kernel.layout.state import SLOT_MASK
from prowess.world.fights.agent_tables import install_agent_tables, install_tables, write_actions
from prowess.world.fights.agents import Agents
from prowess.world.fights.policy import Policy
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.runtime.commands import get_address
from prowess.world.state import snapshots
from prowess.world.world import World

STATE_TABLES = ("seat_states", "agent_states", "observed_seats")
_installed_tokens: WeakKeyDictionary[Any, object] = WeakKeyDictionary()
"""For each engine's storage, the token of the policy whose rows its agent tables hold."""


class AttachedPolicy:
    """Controls actors of `world` with `policy`, from now until `detach`.

    `seats` maps names of the encounter's seats to the actors that replace them: one `Actor`
    each, or `Actors` of one length, for that many independent squads. An omitted seat is observed
    as defeated. The actors in `controlled` are agents: by default, the given seats that the policy
    was trained in. With `steer=False`, the encounter's tactics do not move them.
    """

    def __init__(
        self,
        world: World,
        policy: Policy,
        seats: Mapping[str, Actor | Actors],
        *,
        controlled: Iterable[str] | None = None,
        steer: bool = True,
    ) -> None:
        if not isinstance(policy, Policy):
            raise TypeError(f"policy must be the result of create_policy(), not {policy!r:.60}.")
        if world._engine.fights_token:
            raise ValueError("This world holds fights. Pass the policy in `policies` instead.")
        if controlled is None:
            controlled = [name for name in policy.controlled if name in seats]
        self._controlled = [controlled] if isinstance(controlled, str) else list(controlled)
        if not self._controlled:
            raise ValueError(
                f"`seats` has none of the policy's seats: {', '.join(policy.controlled):.200}."
            )
        self.world, self.policy, self._is_steered = world, policy, steer
        self._build_layout()
        squad_count = len(self._select_ids(next(iter(seats.values()), ())))
        self._ids = np.zeros((squad_count, len(self._seat_names)), np.int64)
        self._token, self._saved_tables = object(), dict[str, Any]()
        self._registered_state: object = None
        self._start_time = self._decision_time = world._engine.clock.now
        for name, actors in seats.items():
            self.assign(name, actors)
        self._control_actors(world)
        world.add_result_system(self._control_actors)

    def _build_layout(self) -> None:
        self._catalog, policy = self.world.catalog, self.policy
        policies = dict.fromkeys(self._controlled, policy)
        self._layout = layout = Agents(
            self._catalog, policy.encounter, controlled=(), lineup=policy.lineup, policies=policies
        )
        if layout.fights.world.catalog is not self._catalog:
            raise ValueError(
                "The policy was trained with formulas that the world's catalog lacks. Move "
                f"`observe` and `sight` from the options to encounters.{policy.encounter}.agents."
            )
        self._seat_names = [seat.name for seat in layout.fights.seats]
        self._agent_seats = [spec[0] for spec in layout._spaces.tables["agent_specs"]]

    def _select_ids(self, actors: Any) -> Integers:
        return self.world.select([actors] if isinstance(actors, Actor) else actors).ids

    def assign(self, seat: str, actors: Actor | Actors) -> None:
        """Put `actors` in `seat`: one for each squad, or the same `Actor` in all of them."""
        if seat not in self._seat_names:
            raise UnknownName("seat", seat, self._seat_names)
        ids, index = self._select_ids(actors), self._seat_names.index(seat)
        if len(ids) != len(self._ids) and (index in self._agent_seats or len(ids) != 1):
            raise ValueError(
                f"{seat} needs {len(self._ids):,} actors, one for each squad, not {len(ids):,}."
            )
        self._release_actors()
        self._ids[:, index] = ids

    def detach(self) -> None:
        """Stop the actors, and give them back to their kinds' priority lists and tactics."""
        self.world.remove_system(self._control_actors)
        self._release_actors()

    def _get_agent_ids(self) -> Integers:
        """Return the living agents, and wake their casters, which also allocates their controls."""
        engine, ids = self.world._engine, self._ids[:, self._agent_seats].reshape(-1)
        ids = ids[(ids != 0) & (ids & SLOT_MASK < engine.shared["handles"].header.count)]
        ids = ids[engine.shared["handles"].rows[ids & SLOT_MASK] == ids]
        buttons = engine.run_actor_operation_batch(ActorOperation.GET_BUTTON, ids)
        engine.run_actor_operation_batch(ActorOperation.SET_BUTTON, ids, amounts=buttons)
        return ids

    def _release_actors(self) -> None:
        if self._registered_state is not None:
            engine, ids = self.world._engine, self._get_agent_ids()
            rows = engine.shared["fighters"].used_rows
            slots = ids[ids & SLOT_MASK < len(rows)] & SLOT_MASK
            rows["handle"][slots] = 0
            for axis in range(2 * self._is_moved):
                engine.run_actor_operation_batch(ActorOperation.SET_MOVE, ids, 0, axis)
            self._registered_state = None

    @property
    def _is_moved(self) -> bool:
        return self._is_steered or bool(self._layout._config["controls_movement"])

    def _register_actors(self) -> None:
        """Give the agents rows in `fighters`, which replace their priority lists and tactics."""
        engine, ids = self.world._engine, self._get_agent_ids()
        slots, catalog_tables = ids & SLOT_MASK, self._catalog.tables
        tactics = np.zeros(len(self._catalog.kinds), engine.shared["tactics"].rows.dtype)
        is_kept = catalog_tables["casters"]["mode"] != CasterMode.PRIORITY
        tactics["casters"] = [
            (start, start + is_kept[start:stop].sum())
            for start, stop in catalog_tables["kinds"]["casters"].tolist()
        ]
        old_rows = engine.shared["fighters"].used_rows
        rows = np.zeros(max(len(old_rows), slots.max(initial=0) + 1), old_rows.dtype)
        rows[: len(old_rows)] = old_rows
        rows["handle"][slots], rows["is_active"][slots] = ids, self._is_moved
        rows["tactics_index"][slots] = engine.shared["bodies"].rows["kind"][slots].clip(0)
        install_tables(engine, {"tactics": tactics, "fighters": rows})

    def _install_rows(self) -> None:
        """Make the world's agent tables this policy's. Several policies take turns in them."""
        engine, layout = self.world._engine, self._layout
        state = engine.storage, engine.frame_state.generation
        if self._registered_state != state:
            self._register_actors()
            self._registered_state, self._decision_time = state, engine.clock.now
        if _installed_tokens.get(engine.storage) is not self._token:
            config = layout._config | {"is_attached": True, "is_steered": self._is_moved}
            config["start_time"] = self._start_time
            tables = layout._spaces.tables | self._saved_tables
            install_agent_tables(engine, tables, config, len(self._ids))
            _installed_tokens[engine.storage] = self._token
        engine.shared["seat_states"].used_rows["handle"][:-1] = self._ids.reshape(-1)

    def _select_actions(self) -> None:
        engine, layout = self.world._engine, self._layout
        observations = np.empty((len(self._ids), *layout._shapes[0][1:]), np.float32)
        masks = np.empty((len(self._ids), *layout._shapes[1][1:]), np.int8)
        engine.run_agent_command(
            Command.OBSERVE_AGENTS, get_address(observations), get_address(masks)
        )
        actions = self.policy(
            observations.reshape(-1, observations.shape[-1]), masks.reshape(-1, masks.shape[-1])
        )
        states = engine.shared["agent_states"].used_rows.reshape(masks.shape[:2])
        write_actions(states, actions, masks, layout.inputs)

    def _control_actors(self, world: World) -> None:
        """Select actions once in each step of the policy, and hold them in every frame."""
        engine = world._engine
        snapshots.check_idle(engine, "AttachedPolicy()")
        if world._recording:
            raise ValueError(
                "A world with an attached policy cannot be recorded, because a replay would not "
                "run the policy. Call detach() first, or stop the recording."
            )
        if not len(self._ids):
            return
        if world.catalog is not self._catalog:
            self._build_layout()
            self._token, self._saved_tables = object(), {}
        self._install_rows()
        config, now = self._layout._config, engine.clock.now
        frame_flicks = engine.clock.dt or config["dt"]
        engine.shared["agent_config"].rows["dt"] = config["dt"]
        is_due = now + frame_flicks // 2 >= self._decision_time
        if is_due:
            self._select_actions()
            step_flicks = config["frames_per_step"] * config["dt"]
            self._decision_time = max(self._decision_time + step_flicks, now)
        engine.shared["agent_config"].rows["dt"] = frame_flicks
        engine.run_agent_command(Command.QUEUE_AGENT_ACTIONS, option=is_due)
        self._saved_tables = {name: engine.shared[name].used_rows.copy() for name in STATE_TABLES}
