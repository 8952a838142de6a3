"""Scaling of workloads that the kernel is not tuned for, each at one size and at ten times that.

Growth is the ratio of the larger size's cost to the smaller's: 10 is linear.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import prowess
from benchmarks.advanced_features import (
    generate_points,
    generate_walls,
    load_catalog,
    spawn_among_walls,
)
from benchmarks.measure import BENCHMARK_DIRECTORY, print_table

DT = 1 / 64
Workload = Callable[[], object]
SHAPES: list[tuple[str, int, Callable[[int], Workload]]] = []


def register_shape(title: str, size: int) -> Callable[[Callable[[int], Workload]], None]:
    """Register a function that takes a size and returns the workload to time."""
    return lambda prepare: SHAPES.append((title, size, prepare))


def create_world(effects: dict[str, Any], attributes: int = 4, **assets: Any) -> prowess.World:
    stats = {f"A{i}": 100 for i in range(attributes)}
    return prowess.World(
        prowess.load({"attribute_sets": {"S": stats}, "effects": effects} | assets)
    )


def create_swarm(count: int) -> tuple[prowess.World, prowess.Actors]:
    world = prowess.World(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"))
    return world, world.spawn_many("Fighter", count)


def make_step_loop(
    world: prowess.World, step_count: int, before_step: Callable[[int], object] = lambda _: None
) -> Workload:
    return lambda: [(before_step(frame), world.step(DT)) for frame in range(step_count)]


def make_add_effect(attribute: str, amount: Any, **keys: Any) -> dict[str, Any]:
    return {"modifiers": [{"attribute": attribute, "add": amount}], **keys}


@register_shape("{:,} attributes, each buffed in turn on 20,000 actors", 20)
def prepare_many_attributes(size: int) -> Workload:
    world = create_world(
        {f"E{i}": make_add_effect(f"A{i}", 1, duration=0.05) for i in range(size)}, size
    )
    actors = world.spawn_many(None, 20_000)
    return make_step_loop(world, size, lambda frame: actors.apply(f"E{frame}"))


@register_shape("{:,} tags, each granted in turn to 2,000 actors", 200)
def prepare_many_tags(size: int) -> Workload:
    world = create_world(
        {f"E{i}": {"duration": 0.05, "grant_tags": [f"T.N{i}"]} for i in range(size)}
    )
    actors = world.spawn_many(None, 2_000)
    return make_step_loop(world, size, lambda frame: actors.apply(f"E{frame}"))


@register_shape("Load and bake {:,} effects and as many abilities", 500)
def prepare_large_catalog(size: int) -> Workload:
    lines = ["attribute_sets: {S: {Health: 100, Mana: 50}}", "effects:"]
    modifier = "modifiers: [{attribute: Health, add: -source.Mana * %d}]"
    lines += [f"  E{i}: {{duration: 3, period: 1, {modifier % i}}}" for i in range(size)]
    lines.append("abilities:")
    delivery = "delivery: {shape: target, effects: [E%d]}"
    lines += [f"  B{i}: {{cost: {{Mana: 5}}, cooldown: 2, {delivery % i}}}" for i in range(size)]

    def load_project() -> None:
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "big.yaml").write_text("\n".join(lines))
            prowess.load(directory)

    return load_project


@register_shape("One boss gains {:,} effects, ticks for a second, and loses them", 5_000)
def prepare_many_effects(size: int) -> Workload:
    effects = {"Slow": make_add_effect("A0", -0.001, duration=1, grant_tags=["Slowed"])}
    world = create_world(effects | {"Rot": make_add_effect("A1", -0.001, duration=1, period=0.25)})
    repeated_target = world.select([world.spawn()] * (size // 2))
    return make_step_loop(
        world,
        66,
        lambda frame: frame or (repeated_target.apply("Slow"), repeated_target.apply("Rot")),
    )


@register_shape("{:,} attackers strike one target, whose effects then run out", 10_000)
def prepare_single_target(size: int) -> Workload:
    world, actors = create_swarm(size)
    return make_step_loop(
        world, 66, lambda frame: frame or actors.activate("Strike", target=actors[0])
    )


@register_shape("{:,} attackers each keep a stack on one target", 3_000)
def prepare_stacks_by_source(size: int) -> Workload:
    world = create_world(
        {"Mark": make_add_effect("A0", -0.001, duration=1, stacking={"by": "source"})}
    )
    actors = world.spawn_many(None, size)
    repeated_target = actors[np.zeros(size, int)]
    return make_step_loop(world, 2, lambda _: repeated_target.apply("Mark", source=actors))


@register_shape("{:,} hits on one target each read its armour and shred it further", 10_000)
def prepare_read_modify_attribute(size: int) -> Workload:
    world = create_world({"Shred": make_add_effect("A0", "-target.A0 / 1e6", duration=1)})
    repeated_target = world.select([world.spawn()] * size)
    return make_step_loop(world, 1, lambda _: repeated_target.apply("Shred"))


@register_shape("{:,} grouped slows on one target, of which the strongest counts", 1_000)
def prepare_modifier_group(size: int) -> Workload:
    slow = {"attribute": "A0", "multiply": "1 - caller.Slow", "group": "Slow"}
    world = create_world({"Slow": {"duration": 1, "modifiers": [slow]}})
    repeated_target = world.select([world.spawn()] * size)
    return make_step_loop(
        world, 1, lambda _: repeated_target.apply("Slow", values={"Slow": np.linspace(0, 1, size)})
    )


SLOW = make_add_effect("A0", -0.001, duration=1, grant_tags=["Slowed"])
SPEED_STATES = {"Crawling": {"when": "target.A0 < 1"}}


def prepare_boss_workload(size: int, effects: dict[str, Any], **assets: Any) -> Workload:
    """Apply `Slow` and `Hit` to one actor `size` times each, then let the effects expire."""
    world = create_world({"Slow": SLOW, "Hit": make_add_effect("A1", -0.001)} | effects, **assets)
    repeated_target = world.select([world.spawn()] * size)

    def apply_effects(frame: int) -> None:
        repeated_target.apply("Slow")
        if "Guard" in effects:
            repeated_target[0].apply("Guard")
        repeated_target.apply("Hit")

    return lambda: (make_step_loop(world, 1, apply_effects)(), world.step(2))


@register_shape("{:,} slows on a boss whose speed a state reads", 5_000)
def prepare_state_dependency(size: int) -> Workload:
    return prepare_boss_workload(size, {}, states=SPEED_STATES)


@register_shape("The same with {:,} in one group", 5_000)
def prepare_grouped_state_dependency(size: int) -> Workload:
    slow = {"attribute": "A0", "multiply": 0.7, "group": "Slow"}
    return prepare_boss_workload(
        size, {"Slow": {"duration": 1, "modifiers": [slow]}}, states=SPEED_STATES
    )


@register_shape("{:,} hits that each count a boss's slows and look for a sleep to break", 5_000)
def prepare_effect_queries(size: int) -> Workload:
    hit = make_add_effect("A1", '-target.stacks("Slow") / 1e9', remove_effects="Asleep")
    return prepare_boss_workload(size, {"Hit": hit, "Sleep": {"duration": 1, "tags": ["Asleep"]}})


@register_shape("{:,} hits on a slowed boss that has an immunity and a reaction", 5_000)
def prepare_immunity_and_reaction(size: int) -> Workload:
    reaction = {"received": "Harm", "do": {"event": "Hurt"}}
    guard = {"duration": 1, "immune_to": "Stun", "reactions": [reaction]}
    return prepare_boss_workload(
        size, {"Hit": make_add_effect("A1", -0.001, tags=["Harm"]), "Guard": guard}
    )


@register_shape("One tag switches off {:,} slows on a boss", 5_000)
def prepare_inhibition(size: int) -> Workload:
    free = {"duration": 0.5, "grant_tags": ["Free"]}
    return prepare_boss_workload(
        size, {"Slow": SLOW | {"inhibited_by": "Free"}, "Guard": free}, states=SPEED_STATES
    )


@register_shape("{:,} slows on a boss, in a direct request each", 5_000)
def prepare_direct_requests(size: int) -> Workload:
    boss = create_world({"Slow": SLOW}).spawn().now
    return lambda: [boss.apply("Slow") for _ in range(size)]


@register_shape("All effects of {:,} actors expire in one frame", 100_000)
def prepare_mass_expiry(size: int) -> Workload:
    world, actors = create_swarm(size)
    actors.now.apply("Slow")
    actors.now.apply("Burn")
    return lambda: world.step(3.0)


@register_shape("A tenth of {:,} actors are spawned and despawned in a second", 100_000)
def prepare_spawn_churn(size: int) -> Workload:
    world, actors = create_swarm(size)
    actors.now.apply("Regen")
    batch_size = size // 640

    def replace_actors(frame: int) -> None:
        actors[frame * batch_size : (frame + 1) * batch_size].despawn()
        world.spawn_many("Fighter", batch_size).apply("Regen")

    return make_step_loop(world, 64, replace_actors)


@register_shape("{:,} actors each capture another live, for 16 frames", 100_000)
def prepare_live_captures(size: int) -> Workload:
    link = make_add_effect("A0", {"capture": "source.A1", "live": True}, duration="infinite")
    world = create_world({"Link": link, "Grow": make_add_effect("A1", 1)})
    actors = world.spawn_many(None, size)
    actors.now.apply("Link", source=actors[(np.arange(size) * 7919 + 13) % size])
    return make_step_loop(world, 16, lambda frame: actors[frame::16].apply("Grow"))


@register_shape("A step of an hour for {:,} regenerating actors", 100)
def prepare_long_step(size: int) -> Workload:
    world, actors = create_swarm(size)
    actors.now.apply("Regen")
    return lambda: world.step(3600.0)


@register_shape("{:,} automatic casters seek the nearest enemy, for 64 frames", 10_000)
def prepare_automatic_casters(size: int) -> Workload:
    shot = {"cooldown": 0.5, "delivery": {"shape": "nearest", "range": 8, "effects": ["Hit"]}}
    turret = {
        "abilities": ["Shot"],
        "casters": [{"ability": "Shot", "auto": True, "target": "nearest"}],
    }
    world = create_world(
        {"Hit": make_add_effect("A0", -1)}, abilities={"Shot": shot}, actors={"Turret": turret}
    )
    position = np.random.default_rng(1).uniform(0, (10 * size) ** 0.5, (size, 2))
    world.spawn_many("Turret", size, position, team=np.arange(size) % 2 + 1)
    return make_step_loop(world, 64)


@register_shape("Spawn {:,} actors", 100_000)
def prepare_bulk_spawn(size: int) -> Workload:
    world = create_swarm(0)[0]
    return lambda: world.spawn_many("Fighter", size)


@register_shape("Read an attribute, a tag and the results of {:,} actors", 100_000)
def prepare_bulk_reads(size: int) -> Workload:
    world, actors = create_swarm(size)
    actors.activate("Strike", target=actors[::-1])
    world.step(DT)
    return lambda: (
        actors["Health"],
        actors.has("State.Burning"),
        world.results.activations.outcome,
    )


def create_boss(size: int) -> prowess.Actors:
    """Return one fighter, repeated `size` times."""
    return spawn_among_walls(2)[np.zeros(size, int)]


@register_shape("{:,} absorb pools on a boss, which twice as many hits empty", 1_000)
def prepare_absorb_pools(size: int) -> Workload:
    boss = create_boss(2 * size)
    return make_step_loop(boss.world, 1, lambda _: (boss[:size].apply("Ward"), boss.apply("Slash")))


@register_shape("{:,} changes of a boss's maximum health, which then expire", 2_000)
def prepare_maximum_changes(size: int) -> Workload:
    boss = create_boss(size)
    return make_step_loop(boss.world, 8, lambda frame: frame or boss.apply("Vigor"))


@register_shape("A caster with {:,} gems casts 100 times, and is described and previewed", 500)
def prepare_many_ability_modifiers(size: int) -> Workload:
    boss = create_boss(size)
    boss.now.apply("Gem")
    caster, target = boss.world.actors

    def cast(frame: int) -> None:
        caster.activate("Fireball", target)
        caster.describe("Fireball")
        caster.preview("Fireball", target=target)

    return make_step_loop(boss.world, 100, cast)


@register_shape("One actor kills {:,} in a frame, with procs and rewards, traced", 10_000)
def prepare_mass_death(size: int) -> Workload:
    actors = spawn_among_walls(size, wall_count=0)
    actors.world.record_trace = True
    requests = (actors[1:].apply(effect, actors[0]) for effect in ("Slash", "Kill"))
    return make_step_loop(
        actors.world, 2, lambda _: (list(requests), actors.world.results.trace.kind)
    )


@register_shape("Read the causes of {:,} refused targets, as records", 2_000)
def prepare_target_refusals(size: int) -> Workload:
    actors = spawn_among_walls(size, wall_count=0)
    actors[0].now.apply("Kill")
    actors[1:].activate("Fireball", actors[0])
    actors.world.step(DT)
    return lambda: [row.outcome.detail for row in actors.world.results.activations]


@register_shape("{:,} walls are added and removed one at a time, with a ray after each", 500)
def prepare_single_obstacles(size: int) -> Workload:
    world, walls = prowess.World(load_catalog()), generate_walls(size).tolist()

    def add_and_remove() -> None:
        ids = [(world.obstacles.add_segment(*wall), world.can_see(*wall))[0] for wall in walls]
        for obstacle_id, wall in zip(ids, walls, strict=True):
            world.obstacles.remove(obstacle_id)
            world.can_see(*wall)

    return add_and_remove


@register_shape("100 snapshots and checksums of ten actors among {:,} walls", 10_000)
def prepare_obstacle_checksums(size: int) -> Workload:
    world = spawn_among_walls(10).world
    world.obstacles.add_segments(generate_walls(size))
    return make_step_loop(world, 100, lambda _: (world.restore(world.snapshot()), world.checksum()))


@register_shape("{:,} actors walk and collide among as many walls, for 16 frames", 10_000)
def prepare_walking(size: int) -> Workload:
    actors = spawn_among_walls(size, "Walker")
    actors.move = generate_points(size, seed=4) - generate_points(size)
    return make_step_loop(actors.world, 16)


@register_shape("{:,} colliding actors start at one point, for 4 frames", 2_000)
def prepare_collision_pile(size: int) -> Workload:
    world = prowess.World(load_catalog())
    world.spawn_many("Walker", size)
    return make_step_loop(world, 4)


@register_shape("{:,} hounds each chase their nearest foe among as many walls, for 8 frames", 200)
def prepare_many_foes(size: int) -> Workload:
    return make_step_loop(spawn_among_walls(size, "Hound").world, 8)


@register_shape("{:,} actors chase the foe with the lowest health, for 8 frames", 500)
def prepare_ranked_foes(size: int) -> Workload:
    return make_step_loop(spawn_among_walls(size, "Assassin", wall_count=0).world, 8)


@register_shape(
    "{:,} casters count the enemies in reach and fire hopping bolts, for 16 frames", 5_000
)
def prepare_counted_enemies(size: int) -> Workload:
    return make_step_loop(spawn_among_walls(size, "Cleaver").world, 16)


@register_shape("{:,} projectiles bounce among as many walls, for 16 frames", 10_000)
def prepare_bouncing_projectiles(size: int) -> Workload:
    actors = spawn_among_walls(size)
    return make_step_loop(actors.world, 16, lambda frame: frame or actors.activate("Ricochet"))


@register_shape("{:,} projectiles are destroyed one at a time", 500)
def prepare_single_destroys(size: int) -> Workload:
    actors = spawn_among_walls(size, wall_count=0)
    actors.now.activate("Ricochet")
    projectiles = actors.world.projectiles
    return lambda: [projectiles.destroy(projectile_id) for projectile_id in projectiles.id.tolist()]


@register_shape("{:,} actors are spawned one at a time, with a query after each", 5_000)
def prepare_single_spawns(size: int) -> Workload:
    world, points = prowess.World(load_catalog()), list(map(tuple, generate_points(size).tolist()))
    return lambda: [(world.spawn("Walker", point), world.within(point, 3.0)) for point in points]


@register_shape("100 rollbacks of ten survivors of {:,} actors", 100_000)
def prepare_survivor_rollbacks(size: int) -> Workload:
    world, actors = create_swarm(size)
    actors.now.apply("Regen")
    actors[np.arange(size) % (size // 10) > 0].despawn()
    for _ in range(3):
        world.step(4)
    return make_step_loop(world, 100, lambda _: world.restore(world.snapshot()))


@register_shape("A save, a load and a reload with {:,} running ability coroutines", 500)
def prepare_resumable_code(size: int) -> Workload:
    actors = spawn_among_walls(size, world_type=prowess.ScriptedWorld, wall_count=0)
    world = actors.world

    @world.ability("Channel", resumable=True)
    async def channel(run: Any) -> None:
        await run.delay(100)

    actors.activate("Channel")
    return lambda: (world.restore_bytes(world.to_bytes()), world.reload(world.catalog))


def time_workload_ms(workload: Workload) -> float:
    start = time.perf_counter()
    workload()
    return (time.perf_counter() - start) * 1e3


def measure_peak_megabytes(prepare: Callable[[int], Workload], size: int) -> float:
    """Return the peak allocation, setup included. Tracing is slow, so this is a separate run."""
    tracemalloc.start()
    prepare(size)()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def format_growth(small: float, large: float) -> tuple[str, ...]:
    return f"{small:,.1f}", f"{large:,.1f}", f"{large / small:.1f}"


def measure_rows(title_filter: str) -> Iterator[tuple[object, ...]]:
    for title, size, prepare in SHAPES:
        if title_filter in title:
            small = min(time_workload_ms(prepare(size)) for _ in range(2))
            large = time_workload_ms(prepare(10 * size))
            memory = (
                measure_peak_megabytes(prepare, size),
                measure_peak_megabytes(prepare, 10 * size),
            )
            yield title.format(size), *format_growth(small, large), *format_growth(*memory)


def main() -> None:
    header = ["Shape", "ms", "At ten times, ms", "Growth", "MB", "At ten times, MB", "Growth"]
    print_table(header, measure_rows(" ".join(sys.argv[1:])))


if __name__ == "__main__":
    main()
