"""Generate the golden checksums of the example projects, and the file format fixtures.

Usage: python -m tools.generate_golden_checksums [OPTION]

(no option)  Print the checksums.
--write      Store the checksums. Explain the change in the commit message.
--fixtures   Create the fixtures for the current format version, if they do not exist.
"""

import hashlib
import json
import sys

import numpy as np

import prowess
from prowess.world.saves.container import FORMAT_VERSION
from tests.support.fuzz.projects import generate_project
from tests.support.fuzz.requests import populate_world, run_random_frame
from tests.support.paths import REPOSITORY_ROOT

TESTS_DIRECTORY = REPOSITORY_ROOT / "tests"
EXAMPLES_DIRECTORY = TESTS_DIRECTORY.parent / "examples"
GOLDENS_PATH = TESTS_DIRECTORY / "fixtures" / "goldens.json"


def find_example_projects():
    recipes = sorted((EXAMPLES_DIRECTORY / "recipes").glob("*/*.yaml"))
    directories = [
        path
        for path in sorted(EXAMPLES_DIRECTORY.iterdir())
        if path.name != "recipes" and any(path.glob("*.yaml"))
    ]
    return {
        path.relative_to(EXAMPLES_DIRECTORY).as_posix(): path for path in (*directories, *recipes)
    }


def compute_fight_digest(catalog):
    """Return a digest of a short fight in which each kind uses each ability on its neighbour."""
    world = prowess.World(catalog, seed=1, root_motion=True, max_actors=200)
    kinds, abilities = list(catalog.kinds) or [None], list(catalog.abilities)
    for index in range(max(4, len(kinds))):
        position = (index % 2, index // 2)
        world.spawn(kinds[index % len(kinds)], position, abilities=abilities, team=1 + index % 2)
    actors, digest = world.actors, hashlib.sha256()
    for frame in range(24):
        actors = actors[actors.alive]
        for index in range(len(actors) if abilities else 0):
            target = actors[(index + 1) % len(actors)]
            actors[index].activate(abilities[(frame + index) % len(abilities)], target, (1, 1))
        for button in catalog.buttons:
            actors.set_button(button, frame % 6 < 3)
        world.step(0.125)
        digest.update(world.checksum(version=1).to_bytes(8, "little"))
    return digest.hexdigest()[:16]


def compute_checksums():
    return {
        name: compute_fight_digest(prowess.load(path))
        for name, path in find_example_projects().items()
    }


def write_fixtures(directory, seed=4):
    directory.mkdir()
    (directory / "project.yaml").write_text(json.dumps(generate_project(seed)) + "\n")
    world = prowess.World(prowess.load(directory / "project.yaml"), seed, root_motion=True)
    populate_world(world, 15, seed)
    world.add_stage_system("effects", lambda world: world.actors[0].now.apply("E1"))
    with world.record(directory / "game.replay"):
        for _ in range(30):
            run_random_frame(world, seed, population=20)
        world.actors[::3].activate("Act1", point=(1, 2), values={"Amount": 2})
    expected = {"replayed": world.checksum(version=1), "frame": world.frame}
    world.track("scores", np.array([3, 1, 4]))
    world.save(directory / "game.prowess")
    expected |= {"saved": world.checksum(version=1), "actors": describe_actors(world)}
    (directory / "facts.json").write_text(json.dumps(expected) + "\n")


def describe_actors(world):
    return [
        [
            *(
                actor.id,
                actor.kind,
                actor.attributes,
                actor.tags,
                [[effect.effect, effect.stacks] for effect in actor.effects],
            ),
            *(
                [ability.ability for ability in actor.running],
                [[montage.name, montage.position] for montage in actor.montages],
            ),
        ]
        for actor in world.actors
    ]


if __name__ == "__main__":
    if "--fixtures" in sys.argv:
        write_fixtures(TESTS_DIRECTORY / "fixtures" / f"version{FORMAT_VERSION}")
    elif "--write" in sys.argv:
        GOLDENS_PATH.write_text(json.dumps(compute_checksums(), indent=2) + "\n")
    else:
        print(json.dumps(compute_checksums()))
