"""The session of one fight of an encounter."""

from typing import Any

from prowess import Catalog, World
from prowess.studio.catalog.descriptions import format_number
from prowess.studio.debugger.session import OwnedSession
from prowess.studio.messages import ViewRequest
from prowess.world import Fights


class FightSession(OwnedSession):
    def __init__(self, fights: Fights) -> None:
        names = {seat.name: fights.fighters(index)[0] for index, seat in enumerate(fights.seats)}
        self._fights = fights
        super().__init__(fights.world, names, fights.dt, done=lambda: bool(fights.done[0]))

    def create_viewer_world(self, catalog: Catalog) -> World:
        fights = self._fights
        lineup = {group.team: group.kind for group in reversed(fights.groups)}
        return Fights(catalog, fights.name, fights.seeds, lineup=lineup).world

    def advance_frame(self) -> None:
        if self._fights.done[0]:
            self.pause()
        else:
            super().advance_frame()

    def _describe_result(self) -> str | None:
        fights = self._fights
        if not fights.done[0]:
            return None
        winner = int(fights.winner[0])
        subject = "A draw" if winner < 0 else f"{fights.teams[winner]} wins"
        return f"{subject} after {format_number(float(fights.seconds[0]))} s"

    def record_frame(self) -> None:
        super().record_frame()
        if result := self._describe_result():
            self.combat_log.add_entry(self.world, "manual", result)

    def build_view(self, request: ViewRequest) -> dict[str, Any]:
        fights = self._fights
        return super().build_view(request) | {
            "teams": list(fights.teams),
            "title": f"{fights.name}, seed {fights.seeds[0]}",
            "result": self._describe_result(),
        }
