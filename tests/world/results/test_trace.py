"""`results.trace`."""

import prowess

PROJECT = {
    "attribute_sets": {"Vitals": {"Health": 100}},
    "actors": {"Unit": {"abilities": ["Jab"], "effects": ["Thorns"]}},
    "abilities": {"Jab": {"delivery": {"shape": "area", "radius": 2, "effects": ["Hurt", "Mark"]}}},
    "effects": {
        "Hurt": {"tags": "Damage", "modifiers": {"attribute": "Health", "add": -10}},
        "Prick": {"modifiers": {"attribute": "Health", "add": -1}},
        "Mark": {"duration": 1, "stacking": {"expiry": "remove_one"}},
        "Thorns": {
            "duration": "infinite",
            "reactions": {"received": "Damage", "do": {"effect": "Prick", "to": "source"}},
        },
    },
}


def run_fight(records_trace):
    world = prowess.World(prowess.load(PROJECT))
    attacker, victim = world.spawn("Unit"), world.spawn("Unit", (0, 1))
    world.step(0)
    world.record_trace = records_trace
    steps = []

    def step_world(dt):
        world.step(dt)
        steps.append([(row.kind, row.effect, row.amount) for row in world.results.trace])

    for _ in range(2):
        attacker.activate("Jab")
        step_world(0.125)
    step_world(1)
    step_world(1)
    victim.remove("Thorns")
    victim.position = (0, 9)
    attacker.activate("Jab")
    step_world(0.125)
    return steps, world.checksum()


def test_trace_lists_hits_reactions_and_effect_lifetimes_in_order():
    steps, _ = run_fight(True)
    hit = [("hit", None, 0), ("changed", "Hurt", -10), ("reacted", "Thorns", 0)]
    assert steps[0] == [*hit, ("applied", "Mark", 1), ("changed", "Prick", -1)]
    assert ("stacked", "Mark", 2) in steps[1]
    assert steps[2:4] == [[("unstacked", "Mark", 1)], [("expired", "Mark", 0)]]
    assert sorted(steps[4]) == [("missed", None, 2), ("removed", "Thorns", 0)]


def test_trace_when_disabled_is_empty_and_checksum_is_equal():
    steps, checksum = run_fight(False)
    assert not any(steps)
    assert checksum == run_fight(True)[1]
