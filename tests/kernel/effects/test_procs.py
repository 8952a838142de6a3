"""Stack counts, pools, direct deliveries and proc chains through the Python API and saves."""

import pytest

import prowess
from tests.support.paths import KERNEL_TESTS_DIRECTORY


@pytest.fixture(scope="module")
def catalog():
    return prowess.load(KERNEL_TESTS_DIRECTORY / "effects" / "scenarios" / "procs_edge_cases.yaml")


@pytest.mark.parametrize("world_type", [prowess.World, prowess.ScriptedWorld])
def test_apply_with_stacks_per_actor_rounds_down(catalog, world_type):
    world = world_type(catalog)
    actors = world.spawn_many("Foe", 3)
    outcomes = actors.now.apply("Sunder", stacks=[0.9, 1, 3.7])
    assert outcomes.tolist() == [False, True, True]
    actors.apply("Sunder", stacks=2)
    world.step(0)
    assert actors.stacks("Sunder").tolist() == [2, 3, 5]


def test_apply_with_stacks_without_stacking_raises(catalog):
    with pytest.raises(ValueError, match="'Ward' has none"):
        prowess.World(catalog).spawn("Foe").apply("Ward", stacks=2)


def test_absorb_on_many_actors_returns_each_total(catalog):
    actors = prowess.World(catalog).spawn_many("Foe", 2)
    actors.now.apply("Ward")
    actors.now.apply("Damage", values={"Damage": [5, 45]})
    assert (actors.absorb("Health").tolist(), actors["Health"].tolist()) == ([25, 0], [100, 85])


def test_cue_of_absorbed_execution_reports_amount():
    hit = {"modifiers": {"attribute": "Health", "add": -10}, "cues": "Cue.Hit"}
    ward = {"duration": 5, "absorb": {"attribute": "Health", "amount": 4}}
    project = {"attribute_sets": {"S": {"Health": 50}}, "effects": {"Hit": hit, "Ward": ward}}
    world = prowess.World(prowess.load(project))
    actor = world.spawn()
    for effect in ("Ward", "Hit", "Hit"):
        actor.now.apply(effect)
    assert [(cue.change, cue.values["absorbed"]) for cue in world.results.cues] == [
        (-6, 4),
        (-10, 0),
    ]


def test_direct_request_on_shared_clock_resolves_state_delivery(catalog):
    world = prowess.World(catalog)
    hero, bomb = world.spawn("Hero"), world.spawn("Bomb", position=(0, 1))
    bomb.now.apply("PowerDamage", source=hero)
    assert hero["Health"] == 93


def test_direct_delivery_loop_reports_one_problem(catalog):
    world = prowess.World(catalog)
    world.spawn("Hero").now.apply("Bounce")
    assert [problem.trouble for problem in world.results.problems] == ["too_many_follow_ups"]


def test_save_keeps_proc_chain_pool_and_owner(catalog):
    world = prowess.World(catalog)
    hero, foe = world.spawn("Hero"), world.spawn("Foe", position=(0, 2))
    hero.now.apply("Curser")
    foe.now.apply("Ward")
    foe.now.apply("PowerDamage", source=hero)
    hero.now.activate("Summon")
    for _ in range(8):
        world.step(0.25)
    loaded_world = prowess.World(catalog)
    loaded_world.restore_bytes(world.to_bytes())
    assert loaded_world.checksum() == world.checksum()
    hero, foe = loaded_world.actors[0], loaded_world.actors[1]
    foe.now.remove("Hex")
    assert (foe.absorb("Health"), foe.stacks("Hex")) == (10, 0)
    for _ in range(60):
        loaded_world.step(0.25)
    assert hero["Experience"] == 1


def test_many_pools_with_on_remove_are_emptied_by_one_hit():
    ward = {"duration": 5, "absorb": {"attribute": "Health", "amount": 1}, "on_remove": "Count"}
    effects = {
        "Ward": ward,
        "Count": {"modifiers": {"attribute": "Count", "add": 1}},
        "Hit": {"modifiers": {"attribute": "Health", "add": -600}},
    }
    project = {"attribute_sets": {"S": {"Health": 500, "Count": 0}}, "effects": effects}
    world = prowess.World(prowess.load(project))
    actor = world.spawn()
    for _ in range(500):
        actor.now.apply("Ward")
    actor.now.apply("Hit")
    assert (actor["Health"], actor["Count"], actor.stacks("Ward")) == (400, 500, 0)
    world.validate()


def test_hundreds_of_pools_absorb_soonest_first_and_oldest_on_tie():
    def create_ward(tag):
        absorb = {"attribute": "Health", "amount": 2, "effects": tag}
        return {"duration": {"caller": "Seconds"}, "absorb": absorb, "on_remove": "Mend"}

    hit = {"tags": "Melee", "modifiers": {"attribute": "Health", "add": -3}}
    effects = {"Ward": create_ward("Melee"), "Cloak": create_ward("Fire"), "Hit": hit}
    effects["Mend"] = {"modifiers": {"attribute": "Health", "add": 1}}
    world = prowess.World(
        prowess.load({"attribute_sets": {"S": {"Health": 9}}, "effects": effects})
    )
    boss, wards = world.spawn().now, []
    for index in range(400):
        seconds = 1 + index * 7 % 50
        wards.append((seconds, boss.apply("Ward", values={"Seconds": seconds}).handle.id))
    boss.apply("Cloak", values={"Seconds": 20})
    for hit_count in range(2, 202, 2):
        boss.apply("Hit")
        boss.apply("Hit")
        remaining_ids = {effect.handle.id for effect in boss.effects if effect.effect == "Ward"}
        assert remaining_ids == {ward_id for _, ward_id in sorted(wards)[3 * hit_count // 2 :]}
        world.validate()
    assert (boss["Health"], boss.stacks("Cloak")) == (9 + 300, 1)


def test_gaining_reaction_reads_absorbed_of_its_own_cause():
    project = {
        "attribute_sets": {"Stats": {"Health": 10, "Mana": 10, "Log": -1}},
        "states": {"Drained": {"when": "target.Mana <= 0"}},
        "effects": {
            "Shield": {"duration": 5, "absorb": {"attribute": "Health", "amount": 4}},
            "Hit": {"modifiers": {"attribute": "Health", "add": -4}, "on_execute": "Drain"},
            "Drain": {"modifiers": {"attribute": "Mana", "add": -10}},
            "Record": {"modifiers": {"attribute": "Log", "override": "caller.Amount"}},
            "Watch": {
                "duration": 5,
                "reactions": {
                    "gaining": "Drained",
                    "do": {"effect": "Record", "values": {"Amount": "absorbed"}},
                },
            },
        },
    }
    actor = prowess.World(prowess.load(project)).spawn()

    for effect in ("Shield", "Watch", "Hit"):
        actor.now.apply(effect)

    assert (actor["Health"], actor["Log"]) == (10, 0)
