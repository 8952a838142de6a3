"""The note about a heal that a state's lock stops, and keys of procs that can do nothing."""

import pytest

import prowess

DEAD = {"when": "target.Health <= 0", "untargetable": True}


def list_problem_codes(reaction, heal=None, state=DEAD, health=None):
    effects = {
        "Hit": {"tags": "Damage"},
        "Heal": {"modifiers": {"attribute": "Health", "add": 30}, **(heal or {})},
        "Charm": {"duration": "infinite", "reactions": {"do": "Heal", **reaction}},
    }
    _, report = prowess.check(
        {
            "attribute_sets": {"S": {"Health": health or 100}},
            "states": {"State.Dead": state},
            "effects": effects,
            "actors": {"Wolf": {}},
        }
    )
    return [problem.code for problem in report.problems]


@pytest.mark.parametrize(
    "condition", ['gained("State.Dead")', "target.has('State.Dead')", "target.Health <= 0"]
)
def test_received_heal_on_death_is_noted(condition):
    reaction = {"received": "Damage", "when": condition}
    assert list_problem_codes(reaction) == ["locked-heal"]
    assert list_problem_codes(reaction, heal={"revives": True}) == []
    assert list_problem_codes(reaction, state={**DEAD, "locks": []}) == []


@pytest.mark.parametrize(
    "reaction",
    [
        {"gaining": "State.Dead"},
        {"received": "Damage"},
        {"received": "Damage", "when": "target.Health < 15"},
        {"received": "Damage", "when": 'not gained("State.Dead")'},
    ],
)
def test_heal_that_can_work_is_not_noted(reaction):
    assert list_problem_codes(reaction) == []


@pytest.mark.parametrize(
    "action", [{"effect": "Heal", "stacks": 2}, {"spawn": "Wolf", "credit": "source"}]
)
def test_action_key_without_effect_is_an_error(action):
    assert list_problem_codes({"received": "Damage", "do": action}) == ["useless-key"]


def test_on_max_change_with_constant_maximum_is_an_error():
    health = {"max": 100, "on_max_change": "fill"}
    assert list_problem_codes({"gaining": "State.Dead"}, health=health) == ["useless-key"]
