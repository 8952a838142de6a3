"""A player for examples/dungeon that reads only its session's world, as a client must."""

import numpy as np

from prowess import net

NEIGHBORS = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIRECTIONS = np.array([(np.sin(angle), np.cos(angle)) for angle in np.arange(12) * np.pi / 6])
TALENT_ORDER = ["Pyromancy", "Vigor", "Quickening", "Pyromancy", "Vigor", "Pyromancy", "Quickening"]


class DungeonBot:
    """It reacts each time that `decide` is called. With `dodges` off it ignores enemy attacks."""

    def __init__(self, session, seed=0, dodges=True, aim_error=0.4):
        self.session, self.dodges, self.aim_error = session, dodges, aim_error
        self.is_floor = session.game.map.get_tile_mask("Floor")
        self.rng, self.distance_fields = np.random.default_rng(seed), {}
        self.seen_numbers = set()

    def get_distance_field(self, point):
        """Return the walking distance from each tile to `point`."""
        goal = int(point[1]), int(point[0])
        if goal not in self.distance_fields:
            field, queue = np.full(self.is_floor.shape, np.inf), [goal]
            field[goal] = 0
            for z, x in queue:
                for dz, dx in NEIGHBORS:
                    if self.is_floor[z + dz, x + dx] and field[z + dz, x + dx] == np.inf:
                        field[z + dz, x + dx] = field[z, x] + 1
                        queue.append((z + dz, x + dx))
            self.distance_fields[goal] = field
        return self.distance_fields[goal]

    def find_path_direction(self, position, goal):
        if self.session.world.raycast(position, goal, radius=0.3) is not None:
            field, (x, z) = self.get_distance_field(goal), position.astype(int)
            waypoints = []
            for _ in range(5):
                z, x = min(((z + dz, x + dx) for dz, dx in NEIGHBORS), key=field.__getitem__)
                waypoints.append((x + 0.5, z + 0.5))
            is_clear = self.session.world.raycast(position, waypoints, radius=0.3).obstacle == 0
            goal = np.array(waypoints[max(is_clear.nonzero()[0], default=0)])
        return (goal - position) / max(np.hypot(*(goal - position)), 1e-9)

    def choose_goal(self, hero, actors, points, distances):
        is_hurt = hero["Health"] < hero["MaxHealth"] * 0.7
        is_pickup = (
            actors.has("Prop.Item") | actors.has("Prop.Gem") | (actors.kind == "Heart") & is_hurt
        )
        self.seen_numbers.update(actors.number[hero.world.can_see(hero, actors) & (distances < 13)])
        is_pickup &= np.isin(actors.number, list(self.seen_numbers))
        is_fallen_ally = (actors.kind == "Hero") & actors.has("State.Dead")
        for mask in (
            is_fallen_ally,
            is_pickup,
            actors.has("Creature.Altar"),
            actors.has("Creature.Boss"),
        ):
            if mask.any():
                # The first in spawn order, because the nearest changes along the path.
                return points[mask][0]
        return points[0]

    def compute_danger(self, hero, actors, points, candidates):
        """Return the danger of each of the `candidates` positions."""
        is_telegraph = (actors.kind == "Telegraph") & (actors.team == 2)
        gaps = np.linalg.norm(candidates[:, None] - points[is_telegraph], axis=2)
        danger = 4 * (actors["Radius"][is_telegraph] + 0.8 - gaps).clip(0).sum(1)
        shots = hero.world.projectiles
        shots = shots[shots.team == 2]
        for seconds in (0.2, 0.35, 0.5):
            future = shots.position + shots.heading * shots.speed[:, None] * seconds
            danger += 4 * (0.9 - np.linalg.norm(candidates[:, None] - future, axis=2)).clip(0).sum(
                1
            )
        return danger

    def decide(self):
        hero = self.session.actor
        if hero is None:
            return net.Input()
        if hero["TalentPoints"]:
            talent = TALENT_ORDER[int(hero["Level"] - 1 - hero["TalentPoints"]) % len(TALENT_ORDER)]
            self.session.send("upgrade", f"Talent.{talent}")
        world, position = hero.world, np.array(hero.position)[::2]
        actors = world.actors
        points = actors.position[:, ::2]
        distances = np.linalg.norm(points - position, axis=1)
        is_enemy = actors.has("Creature") & (actors.team == 2) & (actors["Health"] > 0)
        is_enemy &= (distances < 8) & world.can_see(hero, actors)
        path_direction = self.find_path_direction(
            position, self.choose_goal(hero, actors, points, distances)
        )
        if not is_enemy.any():
            return net.Input(buttons={"take"}, move=tuple(path_direction))

        candidates = position + DIRECTIONS * 1.2
        nearest_gaps = np.linalg.norm(candidates[:, None] - points[is_enemy], axis=2).min(1)
        scores = 0.4 * DIRECTIONS @ path_direction - np.abs(nearest_gaps - 4.5)
        scores -= 9 * (world.raycast(position, candidates, radius=0.3).obstacle != 0)
        target_distance = distances[is_enemy].min()
        buttons = {"take", "fire", "meteor"} | ({"nova"} if target_distance < 2.5 else set())
        if self.dodges:
            danger = self.compute_danger(hero, actors, points, np.vstack([candidates, position]))
            scores -= danger[:-1]
            buttons |= {"dash"} if danger[-1] > 5 else set()
        aim = points[is_enemy][distances[is_enemy].argmin()] + self.rng.normal(0, self.aim_error, 2)
        return net.Input(buttons=buttons, move=tuple(DIRECTIONS[scores.argmax()]), aim=tuple(aim))
