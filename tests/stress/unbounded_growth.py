"""Run projects with unbounded growth under memory and CPU time limits.

python -m tests.stress.unbounded_growth MAX_MEMORY_MIB PROCESS_LIMIT_MIB
"""

import resource
import sys
import time

import prowess
from prowess.world import LimitError, warm

DAMAGE_MODIFIERS = [{"attribute": "Health", "add": -1}]
AREA_DELIVERY = {"deliver": {"shape": "area", "radius": 9, "affects": "all", "effects": ["Start"]}}
PROJECTILE_DELIVERY = {
    "shape": "projectile",
    "speed": 99,
    "range": 9,
    "count": 8,
    "effects": ["Start"],
}
SEND_TWO_EVENTS = [{"send": "Again"}, {"send": "Again"}]
SELF_APPLYING_EFFECT = {"duration": "infinite", "period": 1, "on_execute": "Start"}
GROUPED_MODIFIER = {"attribute": "Health", "multiply": 0.5, "group": "Weak"}
NEVER_FIRING_REACTION = {"received": "Bred", "when": "target.Health < 0", "do": {"event": "Again"}}
UNBOUNDED_PROJECTS = {
    "effects": {"effects": {"Start": SELF_APPLYING_EFFECT}},
    "expiries": {"effects": {"Start": {"duration": 1, "on_expire": ["Start"] * 3}}},
    "deliveries": {
        "effects": {"Start": {"modifiers": DAMAGE_MODIFIERS, "conditional": [AREA_DELIVERY]}}
    },
    "projectiles": {"effects": {"Start": {"conditional": [{"deliver": PROJECTILE_DELIVERY}]}}},
    "events": {
        "effects": {"Start": {"conditional": SEND_TWO_EVENTS}},
        "abilities": {"Echo": {"triggers": [{"event": "Again"}], "on_activate": SEND_TWO_EVENTS}},
    },
    "modifiers": {
        "states": {"Low": {"when": "target.Health < 0"}},
        "effects": {
            "Start": {"duration": 1, "modifiers": [GROUPED_MODIFIER], "on_expire": ["Start"] * 3}
        },
    },
    "reactions": {
        "effects": {
            "Start": SELF_APPLYING_EFFECT | {"tags": ["Bred"], "reactions": [NEVER_FIRING_REACTION]}
        }
    },
    "results": {"effects": {"Start": {"duration": 9, "period": 2e-6, "cues": ["A", "B", "C"]}}},
}


def run_until_limit_error(name):
    catalog = prowess.load({"attribute_sets": {"S": {"Health": 1}}, **UNBOUNDED_PROJECTS[name]})
    world = prowess.World(catalog, threads=2)
    world.max_memory = int(sys.argv[1]) << 20
    actor_count = 1 if name == "reactions" else 4  # the work limit applies to each actor
    actors = world.spawn_many(None, actor_count, abilities=list(catalog.abilities), radius=1)
    snapshot, checksum = world.snapshot(), world.checksum()
    actors.apply("Start")
    try:
        for _ in range(60):
            world.step(1)
            if world.results.count("problems") and "refused" in world.results.problems[0].message:
                message = world.results.problems[0].message
                break
        else:
            sys.exit(f"Project {name!r} completed 60 steps; expected it to reach a limit.")
    except LimitError as error:
        message = str(error)
    world.validate()
    world.restore(snapshot)
    assert world.checksum() == checksum
    actors.apply("Start")
    world.step(0)
    world.validate()
    return message


if __name__ == "__main__":
    warm()
    seconds = int(time.process_time()) + 60
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[2]) << 20,) * 2)
    for project_name in UNBOUNDED_PROJECTS:
        print(f"{project_name}: {run_until_limit_error(project_name)}", flush=True)
