"""Coded arrays and outcome masks compare with names through every NumPy route."""

import numpy as np
import pytest

from prowess import UnknownName
from tests.support.sample_project import create_duel

COMPARISONS = {
    "operator": lambda array, name: array == name,
    "reflected": lambda array, name: name == array,
    "not_equal": lambda array, name: ~np.not_equal(array, name),
    "equal": lambda array, name: np.equal(name, array),
    "list": lambda array, name: array == [name, name],
    "string_array": lambda array, name: np.array([name, name]) == array,
    "isin": lambda array, name: np.isin(array, [name]),
    "isin_keyword": lambda array, name: np.isin(array, test_elements={name}),
    "isin_reflected": lambda array, name: [np.isin(name, array[:1]), np.isin(name, array[1:])],
    "array_equal": lambda array, name: [np.array_equal(array[[i]], [name]) for i in (0, 1)],
    "items": lambda array, name: [item == name for item in array],
    "set": lambda array, name: [array[i] in {name} for i in (0, 1)],
    "contains": lambda array, name: [name in array[:1], name in array[1:]],
}


@pytest.mark.parametrize("route", COMPARISONS)
def test_comparison_with_name_matches_only_that_name(route):
    world, _, _ = create_duel()
    outcomes = world.actors.now.activate("Nova")
    compare = COMPARISONS[route]
    assert list(compare(world.actors.kind, "Hero")) == [True, False]
    assert list(compare(world.arrays.kind[1:], "Grunt")) == [False, True]
    assert list(compare(outcomes.reasons, "activated")) == [True, False]
    assert list(compare(outcomes, "not_granted")) == [False, True]


def test_numpy_functions_that_return_codes_keep_names():
    kinds = create_duel()[0].actors.kind
    assert np.concatenate([kinds, kinds[:1]]).names == ["Hero", "Grunt", "Hero"]
    assert np.where([True, False], kinds, "Wolf").names == ["Hero", "Wolf"]
    assert np.setdiff1d(kinds, ["Hero"]).names == ["Grunt"]
    assert set(np.unique(kinds, return_counts=True)[0]) == {"Hero", "Grunt"}


def test_items_and_masks_still_work_as_numbers():
    world, _, _ = create_duel()
    kinds, outcomes = world.actors.kind, world.actors.now.activate("Nova")
    assert world.catalog.kinds[kinds[0]] == "Hero" and (kinds == kinds[0]).tolist() == [True, False]
    assert sum(outcomes) == 1 and (outcomes == [True, False]).all() and ~outcomes[1]
    assert "True" in repr(outcomes) and repr(kinds).startswith("CodedArray")
    with pytest.raises(UnknownName, match="Hero"):
        np.isin(kinds, ["Herro"])
