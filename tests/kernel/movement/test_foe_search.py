"""Rankings that actors share, against the same rankings scored by each actor."""

import numpy as np
import pytest

import prowess


def create_world(score, distinct_value_count, team_count):
    kinds = {"Low": {"foe": {"lowest": score}}, "High": {"foe": {"highest": score}}}
    world = prowess.World(prowess.load({"attribute_sets": {"S": {"Health": 0}}, "actors": kinds}))
    rng = np.random.default_rng(0)
    for kind in kinds:
        world.spawn_many(
            kind,
            300,
            rng.integers(0, 30, (300, 2)),  # so that distances tie too
            attributes={"Health": rng.integers(0, distinct_value_count, 300)},
            team=rng.integers(0, team_count, 300),
            zone=rng.choice(3, 300, p=[0.8, 0.17, 0.03]),
        )
    return world


@pytest.mark.parametrize("team_count", [1, 3, 100])
@pytest.mark.parametrize("distinct_value_count", [1, 2, 20, 10**6])
def test_ranking_of_target_alone_selects_same_foes_as_one_that_reads_source(
    distinct_value_count, team_count
):
    aims = []
    for score in ("target.Health", "target.Health + min(source.Health, 0)"):
        world = create_world(score, distinct_value_count, team_count)
        world.step(0.1)
        world.actors[::7].despawn()
        world.step(0.1)
        aims.append([actor.aim.id for actor in world.actors])
    assert aims[0] == aims[1] and len(set(aims[0])) > 3
