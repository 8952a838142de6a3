"""The random stream of each actor."""

import numpy as np

import prowess


def test_random_numbers_are_uniform_and_determined_by_seed():
    effect = {"modifiers": [{"attribute": "Out", "override": "random()"}]}
    catalog = prowess.load({"attribute_sets": {"S": {"Out": 0}}, "effects": {"Roll": effect}})

    def generate_samples(seed):
        actors = prowess.World(catalog, seed).spawn_many(None, 10_000)
        return np.array([(actors.now.apply("Roll"), actors["Out"])[1] for _ in range(2)])

    first, second = samples = generate_samples(1)
    assert (samples == generate_samples(1)).all() and not np.isin(
        generate_samples(2), samples
    ).any()
    assert samples.min() >= 0 and samples.max() < 1 and abs(np.corrcoef(first, second)[0, 1]) < 0.04
    assert np.abs(np.histogram(samples, 10, (0, 1))[0] - 2000).max() < 170
