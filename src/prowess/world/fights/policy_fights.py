"""Fights in which trained policies play some of the seats, as the balance lab runs them."""

from collections.abc import Mapping
from typing import Any, cast

from prowess.arguments import check_integer
from prowess.bake import Catalog
from prowess.world.fights.agents import Agents
from prowess.world.fights.fights import Fights
from prowess.world.fights.policy import Policy, PolicyFunction
from prowess.world.world import World


class _PolicyFights(Fights):
    """After each frame, however it was run, this queues the agents' actions for the next."""

    _agents: Agents | None = None
    _frame_count = 0

    def _queue_actions(self) -> None:
        if self._agents is None or not self.live:
            return
        if self._frame_count % self._agents.frames == 0:
            self._agents.act_by_policies()
        else:
            self._agents.hold_actions()
        self._frame_count += 1

    def reset(self, which: Any, seeds: Any) -> None:
        super().reset(which, seeds)
        self._frame_count = 0
        self._queue_actions()

    def _check_fight_ends(self, world: World) -> None:
        super()._check_fight_ends(world)
        self._queue_actions()

    def step(self, frames: int = 1) -> None:
        for _ in range(check_integer(frames, "frames")):
            if not self.live:
                break
            super().step(1)
            self._queue_actions()


def create_policy_fights(
    catalog: Catalog,
    encounter: str | None,
    seeds: Any,
    policies: Mapping[str, Policy | PolicyFunction],
    *,
    lineup: Mapping[str, str] | None = None,
    **options: Any,
) -> Fights:
    """Return `Fights` with `options`, in which `policies` control the teams or seats they name."""
    if not policies:
        return Fights(catalog, encounter, seeds, lineup=lineup, **options)
    agents = Agents(
        catalog, encounter, len(seeds), controlled=(), lineup=lineup, policies=policies,
        fight_options={"tallies": True} | options, fights_class=_PolicyFights,
    )  # fmt: skip
    cast(_PolicyFights, agents.fights)._agents = agents
    return agents.fights.restart(seeds)
