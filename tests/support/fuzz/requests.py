"""Seeded random requests for the projects of `fuzz.projects`, made through the public API.

    world = World(generate_catalog(7), max_actors=500)
    populate_world(world, 20, seed=7)
    for _ in range(100):
        run_random_frame(world, seed=7)
        trace.append((world.checksum(), collect_results(world)))

A frame's operations depend only on the seed and the world's state, so they repeat exactly after a
restore or a load. `excluded_operations` takes names from `OPERATIONS`.
"""

import random

import numpy as np

from prowess import Actor
from prowess.assets import Effect
from tests.support.fuzz.magnitudes import (
    ABILITIES,
    ATTRIBUTES,
    EFFECTS,
    EVENTS,
    KINDS,
    LABELS,
    SECTIONS,
    TAGS,
)
from tests.support.fuzz.terrain import change_terrain

OPERATIONS = frozenset(
    """queued direct bulk others buttons aim montages motion body revive burst inspect spawn clone
    disable despawn long""".split()
)
RESULT_TABLE_NAMES = (
    *("activations", "endings", "refusals", "cues", "events", "hits", "montage_events"),
    *("root_motion", "spawns", "despawns", "problems"),
)


def populate_world(world, count, seed):
    """Spawn `count` actors of all kinds, about two metres apart."""
    rng = np.random.default_rng(seed)
    for index, kind in enumerate(KINDS):
        kind_count = len(range(index, count, len(KINDS)))
        world.spawn_many(kind, kind_count, rng.uniform(-1, 1, (kind_count, 2)) * count**0.5)


def run_random_frame(world, seed, excluded_operations=(), mean_operation_count=4, population=None):
    """Run random operations, step the world, and return the number of requests made.

    If `population` is given, spawns keep the actor count near it.
    """
    generator = _RequestGenerator(
        world, seed, OPERATIONS.difference(excluded_operations), population
    )
    for _ in range(generator.randint(0, 2 * mean_operation_count)):
        generator.run_operation()
    if "motion" in generator.allowed:
        change_terrain(world, seed)
    steps = [0, 1 / 60, 1 / 60, 0.05, 0.1, 0.1, 0.25] + [1.3] * ("long" in generator.allowed)
    if world.clock == "per_actor":
        generator.pick_actors().advance(generator.choice(steps))
    else:
        world.step(generator.choice(steps))
    return generator.request_count


def run_random_operation(world, seed, excluded_operations=()):
    """Run one random operation without stepping, for use in a stage system."""
    _RequestGenerator(world, seed, OPERATIONS - set(excluded_operations), 24).run_operation()


def apply_effect_burst(world, seed):
    """Apply many effects to one actor without stepping. Return the request count."""
    generator = _RequestGenerator(world, seed, OPERATIONS, None)
    if len(generator.actors):
        generator.apply_burst(None)
    return generator.request_count


def collect_results(world):
    """Return all result tables as plain data that is comparable between worlds."""
    tables = {name: getattr(world.results, name) for name in RESULT_TABLE_NAMES}
    return {
        name: [
            tuple(value.id if isinstance(value, Actor) else value for value in row) for row in table
        ]
        for name, table in (tables | {"projectiles": world.projectiles}).items()
    }


class _RequestGenerator(random.Random):
    def __init__(self, world, seed, allowed, population):
        super().__init__(seed * 1_000_003 + world.frame)
        self.world, self.allowed, self.population = world, allowed, population
        self.actors, self.request_count = world.actors, 0

    def pick_actor(self):
        return self.actors[self.randrange(len(self.actors))]

    def pick_actors(self):
        stride = self.randint(2, 9)
        return self.actors[self.randrange(stride) :: stride]

    def pick_point(self):
        extent = len(self.actors) ** 0.5
        return self.uniform(-extent, extent), self.uniform(-extent, extent)

    def run_operation(self):
        id_limit = self.world.id_limit
        if len(self.actors) < 3:
            populate_world(self.world, 3, self.getrandbits(32))
        else:
            name = self.choices(list(self.OPERATION_TABLE), self.WEIGHTS)[0]
            if name in self.allowed:
                is_bulk = self.random() < 0.3 and "bulk" in self.allowed
                operation, _ = self.OPERATION_TABLE[name]
                operation(self, self.pick_actors() if is_bulk else self.pick_actor())
        if len(self.actors) != len(self.world) or id_limit != self.world.id_limit:
            self.actors = self.world.actors

    def pick_other(self, selection):
        if self.random() < 0.25 or "others" not in self.allowed:
            return None
        if isinstance(selection, Actor) or self.random() < 0.1:
            return self.pick_actor()
        rng = np.random.default_rng(self.getrandbits(32))
        return self.actors[rng.integers(len(self.actors), size=len(selection))]

    def make_direct_request(self, selection):
        self.make_request(selection.now)

    def make_request(self, selection):
        effect = self.choice(EFFECTS)
        if self.random() < 0.05 and "Echo" in self.world.catalog.effects:
            effect = "Echo"
        ability, level = self.choice(ABILITIES), self.randint(1, 3)
        values = self.choice([None, {"Amount": self.choice([0.25, 1.0, 4.0])}])
        point = self.choice([None, self.pick_point()])
        can_stack = selection.world.catalog.project.effects.get(effect, Effect()).stacking
        stacks = level if can_stack and values else None
        requests = [
            *[lambda: selection.apply(effect, self.pick_other(selection), level, values, stacks)]
            * 8,
            *[lambda: selection.activate(ability, self.pick_other(selection), point, None, values)]
            * 8,
            lambda: selection.commit(ability),
            lambda: self.choice([selection.end, selection.cancel])(ability),
            lambda: self.choice([selection.grant, selection.grant, selection.revoke])(ability),
            lambda: selection.remove(effect, self.choice([None, 1])),
            lambda: selection.remove_tagged(
                self.sample(LABELS + TAGS, 2), count=self.choice([None, 1])
            ),
            lambda: selection.add_tag(self.choice(TAGS)),
            *[lambda: selection.remove_tag(self.choice(TAGS))] * 2,
            *[lambda: selection.send(self.choice(EVENTS), self.pick_other(selection), level)] * 2,
            lambda: selection.set_base(self.choice(ATTRIBUTES), self.choice([0, 10, 60, 150])),
        ]
        self.request_count += 1 if isinstance(selection, Actor) else len(selection)
        outcome = self.choice(requests)()
        if (
            isinstance(selection, Actor)
            and self.random() < 0.1
            and getattr(outcome, "handle", None)
        ):
            selection.remove(outcome.handle)

    def set_button(self, selection):
        self.choice([selection.press, selection.release])(self.choice(["fire", "jump"]))

    def set_aim(self, selection):
        selection.aim = self.choice([self.pick_other(selection), self.pick_point()])

    def control_montage(self, selection):
        if not self.world.catalog.montages:
            return
        player = selection.montage(self.choice([None, *self.world.catalog.slots]))
        controls = [
            lambda: player.jump(self.choice(SECTIONS)),
            lambda: player.link(self.choice(SECTIONS), self.choice([*SECTIONS, None])),
            player.stop,
            lambda: player.set_position(self.choice([0, 0.25, 0.7, 1, 5])),
            lambda: player.set_rate(self.choice([0, 0.5, 3])),
            lambda: player.set_paused(self.random() < 0.4),
        ]
        self.choice(controls)()

    def move_actors(self, selection):
        selection.position = np.add(
            selection.position, (self.uniform(-1, 1), 0, self.uniform(-1, 1))
        )
        selection.yaw = self.uniform(-4, 4)

    def set_body_property(self, selection):
        name, values = self.choice([("team", [0, 1, 2]), ("zone", [0, 0, 1]), ("radius", [0, 2])])
        setattr(selection, name, self.choice(values))

    def revive_actors(self, selection):
        actors = self.pick_actors()
        for attribute in ("MaxHealth", "Health", "Mana"):
            actors.now.set_base(attribute, 100)
        actors.reseed(self.getrandbits(32), np.arange(len(actors)))
        self.request_count += 3 * len(actors)

    def apply_burst(self, selection):
        """Apply enough effects to one actor to exercise the kernel's code for long lists."""
        count = self.choice([30, 150])
        repeated_actor = self.actors[np.full(count, self.randrange(len(self.actors)))]
        repeated_actor = (
            repeated_actor.now
            if self.random() < 0.5 or "queued" not in self.allowed
            else repeated_actor
        )
        for effect in self.sample(EFFECTS, 2):
            repeated_actor.apply(effect, self.pick_other(repeated_actor), values={"Amount": 1})
        self.request_count += 2 * count

    def inspect_actors(self, selection):
        actor, ability, effect = self.pick_actor(), self.choice(ABILITIES), self.choice(EFFECTS)
        queries = [
            lambda: actor.preview(effect, self.pick_other(actor)),
            lambda: selection.can_activate(ability, self.pick_other(selection)),
            lambda: (
                selection.cooldown(ability),
                selection.charges(ability),
                selection.is_running(ability),
            ),
            lambda: (
                selection.stacks(effect),
                selection.remaining(effect),
                selection.has(self.choice(TAGS)),
            ),
            lambda: selection.montage().weight,
            lambda: self.world.within(actor, 3, affects="enemies"),
            lambda: self.world.nearest_each(self.actors),
            lambda: actor.preview(ability, target=self.pick_actor(), point=self.pick_point()),
            lambda: selection.describe(ability, target=self.pick_other(selection)),
            lambda: (selection.absorb("Health"), actor.explain(self.choice(ATTRIBUTES))),
            lambda: self.world.can_see(selection, self.pick_point()),
            lambda: self.world.raycast(selection, self.pick_point(), radius=self.choice([0, 0.5])),
        ]
        self.choice(queries)()

    def is_below_population(self):
        return self.population is None or len(self.world) < self.population

    def spawn_actors(self, selection):
        if self.is_below_population():
            self.world.spawn_many(self.choice(KINDS), self.randint(1, 2), self.pick_point())

    def clone_actor(self, selection):
        if self.is_below_population():
            template = self.pick_actor()
            if all(run.actor != template for run in getattr(self.world, "runs", ())):
                self.world.clone(template, self.pick_point())

    def disable_actor(self, selection):
        self.actors.enabled = True
        self.pick_actor().enabled = False

    def despawn_actors(self, selection):
        (selection if isinstance(selection, Actor) else selection[::8]).despawn()

    # Name: (method, relative frequency). The order determines each seed's sequence.
    OPERATION_TABLE = {  # noqa: RUF012
        "queued": (make_request, 40),
        "direct": (make_direct_request, 20),
        "buttons": (set_button, 8),
        "aim": (set_aim, 3),
        "montages": (control_montage, 6),
        "motion": (move_actors, 4),
        "body": (set_body_property, 1),
        "revive": (revive_actors, 3),
        "burst": (apply_burst, 0.2),
        "inspect": (inspect_actors, 3),
        "spawn": (spawn_actors, 3),
        "clone": (clone_actor, 2),
        "disable": (disable_actor, 1),
        "despawn": (despawn_actors, 3),
    }
    WEIGHTS = tuple(weight for _, weight in OPERATION_TABLE.values())
