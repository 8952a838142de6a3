"""Connects the rules in rules/ to the map and the players. It needs no window."""

import random
from pathlib import Path

import prowess
from prowess import net
from prowess.presentation.tiled import TiledMap

DIRECTORY = Path(__file__).parent


def find_effects(catalog, prefix):
    return [name for name in catalog.effects if name.startswith(prefix)]


class Dungeon(net.Game):
    max_players, byte_budget = 4, 64_000
    client_messages = {"upgrade": str}  # noqa: RUF012

    def __init__(self, seed=None):
        self.seed, self.map = seed, TiledMap(DIRECTORY / "crypt.tmx")
        self.is_menu_open = False

    def load_catalog(self):
        return prowess.load(DIRECTORY / "rules")

    def make_world(self, catalog=None):
        seed = random.getrandbits(32) if self.seed is None else self.seed
        world = prowess.World(catalog or self.load_catalog(), seed=seed, threads=1)
        world.obstacles.add_tiles(self.map.get_tile_mask("Walls"))
        for kind, (x, z), _ in self.map.get_objects("Spawns"):
            actor = world.spawn(kind, (x, z))
            if kind == "Gate":
                obstacle_id = world.obstacles.add_segment((x - 1.5, z - 0.3), (x + 1.5, z - 0.3))
                actor.now.set_base("Obstacle", obstacle_id)
        return world

    def join(self, world, seat):
        """A player who joins late starts as a copy of a living hero."""
        actors = world.actors
        for hero in actors[(actors.kind == "Hero") & ~actors.has("State.Dead")]:
            return world.clone(hero, hero.position)
        return world.spawn("Hero", self.map.get_objects("Start")[0].position)

    def receive(self, world, player, message):
        if message.value in find_effects(world.catalog, ("Talent.", "Gem.")):
            player.actor.apply(message.value)

    def control(self, world, player):
        super().control(world, player)
        if isinstance(aim := player.input.aim, tuple):
            x, _, z = player.actor.position
            player.actor.yaw = prowess.atan2(aim[0] - x, aim[1] - z)

    def tick(self, world, players, dt):
        # A step of no time pauses a solo game, but still applies the upgrades chosen in the menu.
        world.step(0 if self.is_menu_open and len(players) == 1 else dt)
        actors = world.actors
        for gate in actors[actors.has("State.Open")]:
            world.obstacles.remove(int(gate["Obstacle"]))
            gate.despawn()
