"""Tag queries."""

import pytest

import prowess

CHILD_COUNT = 200


@pytest.mark.parametrize("child_index", [0, 61, 62, 63, 64, 127, 128, CHILD_COUNT - 1])
def test_query_matches_descendant_in_any_word_of_tag_bits(child_index):
    children = [f"Group.Child{index:03}" for index in range(CHILD_COUNT)]
    effects = {
        "Gated": {"require": {"all": ["Group"], "none": ["Other"]}},
        "Both": {"duration": 1, "grant_tags": [children[child_index], "Other"]},
    }
    world = prowess.World(prowess.load({"tags": ["Early", *children, "Other"], "effects": effects}))
    actor = world.spawn()
    actor.now.add_tag("Early")
    assert not actor.has("Group") and not actor.now.apply("Gated")
    actor.now.add_tag(children[child_index])
    assert actor.has("Group") and actor.now.apply("Gated")
    actor.now.apply("Both")
    assert not actor.now.apply("Gated")
    world.step(2)
    assert actor.has(children[child_index]) and actor.now.apply("Gated")
