"""`exp`, `log`, `**` and `%` in formulas, against exact arithmetic."""

import hashlib
import math
from decimal import Decimal

import numpy as np
import pytest

import prowess

SAMPLE_COUNT = 2000


def evaluate_formula(formula, left, right=0.0):
    modifier = {"attribute": "Result", "override": formula}
    project = {
        "attribute_sets": {"Stats": {"Result": 0}},
        "effects": {"E": {"modifiers": modifier}},
    }
    world = prowess.World(prowess.load(project | {"values": ["a", "b"], "actors": {"Unit": {}}}))
    actors = world.spawn_many("Unit", len(left))
    actors.now.apply("E", values={"a": left, "b": right})
    return np.array(actors["Result"])


def generate_samples(seed, low, high):
    return low + (high - low) * np.random.default_rng(seed).random(SAMPLE_COUNT)


@pytest.mark.parametrize(
    ("formula", "bounds", "reference", "digest"),
    [
        ("exp(caller.a)", (-700, 700), lambda a, _: a.exp(), "2b0c55a396a1"),
        ("log(caller.a)", (0.01, 3), lambda a, _: a.ln(), "bd6bfbf7d605"),
        ("log(caller.a)", (1, 1e300), lambda a, _: a.ln(), "6842ebf098c3"),
        ("caller.a ** caller.b", (0.01, 500), pow, "23699ab1d3b6"),
    ],
)
def test_function_on_random_inputs_is_within_one_ulp_and_pinned(formula, bounds, reference, digest):
    left, right = generate_samples(1, *bounds), generate_samples(2, -8, 8)
    results = evaluate_formula(formula, left, right)
    for a, b, result in zip(left.tolist(), right.tolist(), results.tolist(), strict=True):
        assert abs(Decimal(result) - reference(Decimal(a), Decimal(b))) < math.ulp(result)
    assert hashlib.sha256(results.astype("<f8").tobytes()).hexdigest()[:12] == digest


def test_power_with_exact_result_is_exact():
    cases = [(8, 1 / 3, 2), (4, 0.5, 2), (10, 15, 1e15), (2, -3, 0.125), (-0.5, 3, -0.125)]
    cases += [
        (0, 0, 1),
        (0, -1, 0),
        (-8, 0.5, 0),
        (10, 400, 0),
        (1, 1e300, 1),
        (2, 1023, 2.0**1023),
    ]
    bases, exponents, expected = np.array(cases).T.copy()
    assert evaluate_formula("caller.a ** caller.b", bases, exponents).tolist() == expected.tolist()


def test_modulo_on_random_inputs_equals_python():
    left = np.append(generate_samples(3, -1e3, 1e3), [1e300, -1e300, 6.0])
    right = np.append(generate_samples(4, -9, 9), [7.0, 1e-300, -3.0])
    expected = [a % b for a, b in zip(left.tolist(), right.tolist(), strict=True)]
    assert evaluate_formula("caller.a % caller.b", left, right).tolist() == expected
