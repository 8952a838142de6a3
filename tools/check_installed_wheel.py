"""Check an installed wheel on the platform that runs this. `.ci/check-wheels` calls it.

Usage: python -m tools.check_installed_wheel COMMAND ARGUMENT

goldens PROCESSOR  Check the golden checksums, threads and the validator on that processor's build.
host DIRECTORY     Write a save and a join code there, and serve until a client has played and left.
join DIRECTORY     Load that save, save it again, and play in that game.
"""

import json
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import prowess
from prowess import net
from prowess.kernel.targets.cpu.loader import load_kernel
from tests.support.fuzz.projects import generate_project
from tests.support.fuzz.requests import populate_world, run_random_frame
from tests.support.net.arena_game import Arena, Bot
from tools import generate_golden_checksums as goldens

SEED = 4
TICK_RATE = 20
TIMEOUT_SECONDS = 300
PLAYED_TICKS = 80


def check_goldens(processor_name):
    for name in ("kernel", "validation"):
        path = load_kernel(name).path
        assert path.name.startswith(f"{name}-{processor_name}-"), path
    expected, actual = json.loads(goldens.GOLDENS_PATH.read_text()), goldens.compute_checksums()
    assert actual == expected, [name for name in expected if actual.get(name) != expected[name]]
    assert run_swarm(thread_count=2) == run_swarm(thread_count=1)
    print(f"{len(actual)} golden checksums match on {sys.platform}, {processor_name}.")


def run_swarm(thread_count):
    catalog = prowess.load(goldens.EXAMPLES_DIRECTORY / "swarm")
    world = prowess.World(catalog, threads=thread_count)
    actors = world.spawn_many("Grunt", 40_000)
    for _ in range(4):
        actors.activate("Strike", target=actors[::-1])
        world.step(0.5)
    world.validate()
    return world.checksum()


def play_random_frames(world):
    for _ in range(30):
        run_random_frame(world, SEED, population=20)


def host_game(directory):
    world = prowess.World(prowess.load(generate_project(SEED)), SEED, root_motion=True)
    populate_world(world, 15, SEED)
    play_random_frames(world)
    world.save(directory / "host.prowess")
    play_random_frames(world)
    options = {"timeout": TIMEOUT_SECONDS, "grace": 0}
    with net.host(Arena(tick_rate=TICK_RATE), **options) as server:
        (directory / "join-code.tmp").write_text(str(server.join_code))
        (directory / "join-code.tmp").rename(directory / "join-code")
        wait_until(lambda: server.connected, server.update)
        wait_until(lambda: not server.connected, server.update)
    client_world = prowess.World.load(directory / "client.prowess", world.catalog)
    assert client_world.checksum() == world.checksum()
    print("The client continued the save exactly as the host did.")


def join_game(directory):
    world = prowess.World.load(directory / "host.prowess", prowess.load(generate_project(SEED)))
    play_random_frames(world)
    world.save(directory / "client.prowess")
    code, bot = (directory / "join-code").read_text(), Bot(SEED)
    with net.join(Arena(tick_rate=TICK_RATE), code, timeout=TIMEOUT_SECONDS) as client:
        wait_until(lambda: client.actor is not None, client.update)
        last_tick = client.confirmed_tick + PLAYED_TICKS
        wait_until(lambda: client.confirmed_tick >= last_tick, lambda: client.update(bot()))
        assert client.game.distances.sum() > 0
        assert client.stats.checksums_matched > 0 and client.stats.desyncs == 0, client.stats
    print(f"A client on {sys.platform} played {PLAYED_TICKS} ticks with no desync.")


def wait_until(condition, update):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"Timed out after {TIMEOUT_SECONDS} s."
        update()
        time.sleep(1 / TICK_RATE)


if __name__ == "__main__":
    assert not find_spec("numba") and not find_spec("llvmlite"), "The compiler is installed."
    match sys.argv[1:]:
        case ["goldens", processor_name]:
            check_goldens(processor_name)
        case ["host", directory]:
            host_game(Path(directory))
        case ["join", directory]:
            join_game(Path(directory))
        case _:
            sys.exit(__doc__)
