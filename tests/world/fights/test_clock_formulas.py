"""`time` and `time_left` in a fight."""

import pytest

import prowess
from prowess.sim import Fights


@pytest.mark.parametrize("condition", ["time_left <= 4", "time >= 6"])
def test_priority_on_fight_clock_counts_from_each_restart(condition):
    project = {
        "attribute_sets": {"Stats": {"Health": 100}},
        "actors": {
            "Boss": {"abilities": "Enrage", "priorities": {"ability": "Enrage", "when": condition}},
            "Dummy": {},
        },
        "effects": {"Sacrifice": {"modifiers": {"attribute": "Health", "override": 0}}},
        "abilities": {"Enrage": {"self_effects": "Sacrifice"}},
        "encounters": {
            "Duel": {"teams": {"Red": ["Boss"], "Blue": ["Dummy"]}, "time_limit": 10, "dt": 0.25},
        },
    }
    fights = Fights(prowess.load(project), "Duel", seeds=[1, 2])
    assert fights.run().seconds.tolist() == [6, 6]
    assert fights.restart([3, 4]).run().seconds.tolist() == [6, 6]
