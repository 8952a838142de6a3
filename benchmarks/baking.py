"""The CPU time of a cold load and bake, for each asset feature, at two sizes.

To compare releases, run this file with the other release's `src` on PYTHONPATH.
"""

import gc
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

import prowess
from benchmarks.measure import print_table

Lines = Iterator[str]
ATTRIBUTES = "attribute_sets: {S: {Health: 100, Mana: 50, Power: 10, Armor: 5, Speed: 3}}"


def generate_spells(count: int) -> Lines:
    yield "effects:"
    for i in range(count):
        modifier = f"{{attribute: Health, add: -source.Mana * {i}}}"
        yield f"  E{i}: {{duration: 3, period: 1, modifiers: [{modifier}]}}"
    yield "abilities:"
    for i in range(count):
        delivery = f"{{shape: target, effects: [E{i}]}}"
        yield f"  A{i}: {{cost: {{Mana: 5}}, cooldown: 2, delivery: {delivery}}}"


def generate_varied_assets(count: int) -> Lines:
    """Block-style YAML that mixes most keys, in which few formulas repeat."""
    rng = random.Random(0)

    def generate_number() -> str:
        return f"{rng.uniform(1, 30):.2f}"

    def generate_formula() -> str:
        a, b = generate_number(), generate_number()
        return rng.choice(
            [
                a,
                f"source.Power * {a} + {b}",
                f"max(source.Power * {a} - target.Armor, {b})",
                f"{a} * level if target.has('State.S{rng.randrange(20)}') else {b}",
                f"{{levels: [{a}, {b}]}}",
            ]
        )

    yield "effects:"
    for i in range(count):
        yield from (f"  E{i}:", f"    tags: [Effect.School{i % 12}.Rank{i % 5}]", "    modifiers:")
        for attribute in rng.sample(["Health", "Armor", "Speed"], rng.randint(1, 2)):
            yield from (f"      - attribute: {attribute}", f"        add: {generate_formula()}")
        if i % 3:
            yield from (f"    duration: {generate_number()}", f"    grant_tags: State.S{i % 20}")
            yield rng.choice(["    period: 0.5", "    stacking: {limit: 5}", "    cues: Cue.Aura"])
        elif i % 2:
            yield f"    conditional: [{{effect: E{i - 1}, when: target.Health < {i}}}]"
    yield "abilities:"
    for i in range(count):
        yield from (f"  A{i}:", f"    tags: Skill.S{i % 30}", "    blocked_by: [State.S1]")
        yield from ("    cost:", f"      Mana: {generate_number()}") if i % 4 else ()
        yield from (f"    cooldown: {generate_number()}",) if i % 3 else ()
        shape = rng.choice(["target", "nearest", "projectile\n      speed: 20"])
        yield from ("    delivery:", f"      shape: {shape}", f"      range: {generate_number()}")
        yield f"      effects: [E{i}, E{rng.randrange(count)}]"
        if i % 5 == 0:
            yield from ("    waits:", "      - delay: 0.5", "        do: [deliver, end]")


def generate_table(count: int) -> Lines:
    rows = (f"S{i},{i},5,1.5\n" for i in range(count))
    Path(f"spells{count}.csv").write_text("Name,Damage,Cost,Cooldown\n" + "".join(rows))
    yield f"""tables:
  - file: spells{count}.csv
    template:
      effects:
        $Name.Hit: {{modifiers: [{{attribute: Health, add: -source.Mana * $Damage}}]}}
      abilities:
        $Name: {{cost: {{Mana: $Cost}}, cooldown: $Cooldown, delivery: {{effects: [$Name.Hit]}}}}"""


def generate_inherited_kinds(count: int) -> Lines:
    yield "actors:\n  K0: {tags: Kind}"
    for i in range(1, count):
        yield f"  K{i}: {{extends: K{i // 4}, tags: Kind.K{i}, attributes: {{Power: {i}}}}}"
    yield "encounters:"
    for i in range(count // 10):
        teams = f"{{Red: K{i}, Blue: K{i + 1}}}"
        yield f"  F{i}: {{teams: {teams}, tactics: {{K{i * 3}: {{foe: nearest}}}}}}"


def generate_ability_modifiers(count: int) -> Lines:
    yield "effects:"
    for i in range(count):
        change = ("cooldown, multiply: 0.9", f"values.V{i}, add: 1", "cost, add: -1")[i % 3]
        modifier = f"{{abilities: Skill.S{i // 5}, property: {change}}}"
        yield f"  E{i}: {{duration: infinite, ability_modifiers: {modifier}}}"
    yield "abilities:"
    for i in range(count):
        keys = f"cost: {{Mana: 5}}, cooldown: 2, values: {{V{i}: 1}}"
        yield f"  A{i}: {{tags: Skill.S{i // 5}, {keys}}}"


def generate_procs(count: int) -> Lines:
    yield "effects:"
    for i in range(count):
        modifier = "{attribute: Health, add: -caller.Damage}"
        follow_up = f", conditional: Hit{i - 1}" * (i % 4 > 0)
        yield f"  Hit{i}: {{tags: Damage.D{i}, modifiers: {modifier}{follow_up}}}"
        cause = ("dealt: Damage", f"received: Damage.D{i}", f"activated: A{i}")[i % 3]
        action = f"{{effect: Hit{i * 7 % count}, values: {{Damage: {i}}}}}"
        yield f"  Proc{i}: {{duration: 9, reactions: {{{cause}, chance: 0.2, do: {action}}}}}"
    yield "abilities:"
    for i in range(count):
        yield f"  A{i}: {{values: {{Damage: 3}}, delivery: {{effects: Hit{i}}}}}"


def generate_obstacles(count: int) -> Lines:
    yield "actors: {K: {}}\nencounters:\n  F:\n    teams: {Red: K, Blue: K}\n    obstacles:"
    for i in range(count):
        yield f"      - {{circle: [{i}, 9], radius: 0.4}}"
        yield f"      - {{segment: [[{i}, 20], [{i}, 21]]}}"


def generate_encounters(count: int) -> Lines:
    yield from generate_spells(count)
    yield "states:"
    for i in range(count // 100):
        yield f"  State.S{i}: {{when: target.Health < {i}}}"
    yield "actors:"
    for i in range(count):
        yield f"  K{i}: {{abilities: A{i}, casters: {{ability: A{i}, every: 1, target: nearest}}}}"
    yield "encounters:"
    for i in range(count // 5):
        fighter = f"{{actor: K{i}, priorities: [{{ability: A{i}}}]}}"
        event = f"{{at: 1, who: Red, do: E{i}}}"
        yield f"  F{i}: {{teams: {{Red: {fighter}, Blue: K{i + 1}}}, events: [{event}]}}"


WORKLOADS: dict[str, Callable[[int], Lines]] = {
    "Effects and abilities": generate_spells,
    "Varied effects and abilities": generate_varied_assets,
    "Table rows": generate_table,
    "Kinds with `extends`": generate_inherited_kinds,
    "Ability modifiers": generate_ability_modifiers,
    "Procs": generate_procs,
    "Obstacles": generate_obstacles,
    "Encounters": generate_encounters,
}


def write_project(generate: Callable[[int], Lines], count: int) -> Path:
    """Write a project, and any file that it reads, to the working directory."""
    path = Path(f"{generate.__name__.removeprefix('generate_')}{count}.yaml")
    path.write_text("\n".join([ATTRIBUTES, *generate(count), ""]))
    return path


def time_load(path: Path, repeat_count: int = 3) -> float:
    def time_once() -> float:
        gc.collect()
        start = time.process_time()
        catalog = prowess.load(path)
        seconds = time.process_time() - start
        del catalog
        return seconds

    return min(time_once() for _ in range(repeat_count))


def measure_rows(titles: list[str]) -> Iterator[tuple[object, ...]]:
    for title in titles:
        small, large = (time_load(write_project(WORKLOADS[title], n)) for n in (500, 5000))
        yield title, f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        header = ["Load and bake", "500, seconds", "5,000, seconds", "Ratio"]
        print_table(header, measure_rows(sys.argv[1:] or list(WORKLOADS)))
