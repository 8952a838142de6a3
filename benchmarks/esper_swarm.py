"""The swarm workload written directly on the `esper` entity system, as a baseline.

Its rules are hard-coded, as a Python programmer would write them for this one game.
"""

from dataclasses import dataclass, field

import esper

from benchmarks.measure import FrameTimes, time_frames

DT = 1 / 64


@dataclass(slots=True)
class Stats:
    health: float = 1000.0
    max_health: float = 1000.0
    mana: float = 100.0
    base_speed: float = 5.0
    speed: float = 5.0
    power: float = 10.0
    cooldown_end: float = 0.0
    tags: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Regen:
    next_tick: float


@dataclass(slots=True)
class Burn:
    next_tick: float
    end: float
    stacks: int = 1


@dataclass(slots=True)
class Slow:
    end: float


class TimerProcessor(esper.Processor):
    def process(self, now: float) -> None:
        for _, (stats, regen) in esper.get_components(Stats, Regen):
            if regen.next_tick <= now:
                regen.next_tick += 0.5
                stats.mana = min(stats.mana + 5, 100.0)
                stats.health = min(stats.health + 4, stats.max_health)
        for entity, (stats, burn) in esper.get_components(Stats, Burn):
            if burn.next_tick <= now:
                burn.next_tick += 0.5
                stats.health = max(stats.health - 1, 0.0)
            if burn.end <= now:
                esper.remove_component(entity, Burn)
                stats.tags.discard("State.Burning")
        for entity, (stats, slow) in esper.get_components(Stats, Slow):
            if slow.end <= now:
                esper.remove_component(entity, Slow)
                stats.speed = stats.base_speed
                stats.tags.discard("State.Slowed")


def activate_strike(attacker: int, target: int, now: float) -> bool:
    attacker_stats = esper.component_for_entity(attacker, Stats)
    if (
        attacker_stats.cooldown_end > now
        or attacker_stats.mana < 10
        or "State.Stunned" in attacker_stats.tags
    ):
        return False
    attacker_stats.mana -= 10
    attacker_stats.cooldown_end = now + 1
    stats = esper.component_for_entity(target, Stats)
    stats.health = max(stats.health - attacker_stats.power, 0.0)
    if burn := esper.try_component(target, Burn):
        burn.end, burn.stacks = now + 3, min(burn.stacks + 1, 3)
    else:
        esper.add_component(target, Burn(now + 0.5, now + 3))
        stats.tags.add("State.Burning")
    esper.add_component(target, Slow(now + 0.75))
    stats.speed = stats.base_speed * 0.7
    stats.tags.add("State.Slowed")
    return True


def create_entities(actor_count: int) -> list[int]:
    esper.clear_database()
    if esper.get_processor(TimerProcessor) is None:
        esper.add_processor(TimerProcessor())
    return [esper.create_entity(Stats()) for _ in range(actor_count)]


def run_workload(actor_count: int) -> FrameTimes:
    entities = create_entities(actor_count)
    strikes = [
        [
            (entities[i], entities[(i * 7919 + 13) % actor_count])
            for i in range(-f % 16, actor_count, 16)
        ]
        for f in range(16)
    ]

    def run_frame(frame_index: int) -> None:
        now = frame_index * DT
        esper.process(now)
        for attacker, target in strikes[frame_index % 16]:
            activate_strike(attacker, target, now)
        if frame_index < 32:
            for entity in entities[frame_index::32]:
                esper.add_component(entity, Regen(now + 0.5))

    frames = time_frames(actor_count, run_frame, 128, 512)
    health = sum(stats.health for _, stats in esper.get_component(Stats))
    if health != 957 * actor_count:
        raise RuntimeError(f"The baseline ended with {health / actor_count} health each, not 957.")
    return frames
