"""Result tables, read as columns and as records."""

from functools import partial

import numpy as np
import pytest

import prowess
from tests.support.fuzz.requests import RESULT_TABLE_NAMES, run_random_frame
from tests.support.fuzz.variants import create_fuzz_world
from tests.support.paths import REPOSITORY_ROOT
from tests.support.sample_project import create_duel, create_sample_world


def test_table_columns_match_records():
    world, hero, grunt = create_duel(record_changes=True)
    grunt.activate("Nova")
    hero.activate("Bolt", grunt)
    world.step(0)
    results = world.results
    assert list(results.activations) == [
        (hero, "Bolt", "activated"),
        (grunt, "Nova", "not_granted"),
    ]
    table = results.activations
    assert list(table.actor) == [hero, grunt] and table["ability"].names == ["Bolt", "Nova"]
    assert table[table.outcome != "activated"][0] == table[-1] == table.of(grunt)[0]
    assert table.counts("outcome") == {"activated": 1, "not_granted": 1}
    assert table.counts("ability", "outcome")["Nova", "not_granted"] == 1
    assert results.count("activations") == len(table) == 2
    assert [(hit.actor, hit.target, hit.ability) for hit in results.hits] == [(hero, grunt, "Bolt")]
    assert list(results.endings) == [(hero, "Bolt", False)]
    cue = results.cues[0]
    assert cue[:7] == (grunt, "Cue.Strike", "executed", hero, "Strike", 1, (0, 0, 2))
    assert (cue.change, cue.changes, cue.values) == (-10, {"Health": -10}, {"hit": 10})
    assert list(results.changes.of(grunt)) == [(grunt, "Health", -10, 0, hero, "Strike", "Bolt")]
    with pytest.raises(AttributeError, match="outcome"):
        _ = table.result
    with pytest.raises(ValueError, match="activations"):
        results.count("activation")


def test_step_clears_results_but_not_retained_tables():
    world, hero, grunt = create_duel()
    hero.now.apply("Ward")
    hero.apply("Burn", grunt)
    hero.send("Event.Go", grunt, 4)
    world.step(0)
    hero.now.send("Event.Go")
    refusals, events = world.results.refusals, world.results.events
    world.step(0)
    assert list(refusals) == [(hero, "Burn", "immune", grunt)]
    assert list(events) == [(hero, "Event.Go", grunt, 4), (hero, "Event.Go", None, 0)]
    assert list(world.results.events) == [(hero, "Event.Go", None, 0)]
    world.step(0)
    assert list(world.results.events) == [] and world.results.refusals.counts("reason") == {}


def test_retained_cue_actor_is_not_alive_after_restore():
    world = create_sample_world()
    snapshot = world.snapshot()
    world.spawn("Hero").now.apply("Damage")
    cues = world.results.cues
    world.restore(snapshot)
    world.spawn("Grunt")
    assert not cues[0].actor.alive and not cues.actor.alive[0]


def test_rows_of_many_partitions_are_in_spawn_order_with_details():
    world = create_sample_world(threads=4)
    grunts = world.spawn_many("Grunt", 5000)
    amounts = -(np.arange(5000) % 90.0)
    grunts[::-1].apply("Damage", values={"Amount": amounts[::-1]})
    world.step(0)
    cues = world.results.cues
    assert (cues.actor.ids == grunts.ids).all() and (cues.change == amounts).all()
    assert [changes["Health"] for changes in cues.changes] == amounts.tolist()


def test_tables_report_spawns_despawns_and_projectiles():
    world, hero, grunt = create_duel()
    hero.apply("Summon")
    hero.activate("Arrow", point=(1, 0))
    world.step(0)
    [(wolf, kind, owner)] = world.results.spawns
    assert (kind, owner, wolf.owner, wolf.team) == ("Wolf", hero, hero, 1)
    world.step(1)
    assert list(world.results.despawns) == [(wolf, "Wolf", hero)] and not wolf.alive
    arrow = world.projectiles[0]
    assert (arrow.source, arrow.position, arrow.heading, arrow.left) == (hero, (10, 0), (1, 0), 10)
    world.step(1)
    assert len(world.projectiles) == 0 and grunt["Health"] == 100


def test_about_returns_rows_with_actor_in_any_role():
    project = {
        "attribute_sets": {"Vitals": {"Health": 100, "Power": 4}},
        "actors": {"Mage": {"abilities": ["Zap"]}},
        "effects": {
            "Hurt": {
                "modifiers": {"attribute": "Health", "add": "-source.Power"},
                "cues": "Cue.Hurt",
            }
        },
        "abilities": {"Zap": {"delivery": {"effects": "Hurt"}}},
    }
    world = prowess.World(prowess.load(project), threads=2)
    world.record_changes = True
    mages = world.spawn_many("Mage", 6)
    mages[:3].activate("Zap", target=mages[3:])
    world.step(0.1)
    filtered = world.results.about(mages[4])
    assert (filtered.count("activations"), filtered.count("hits")) == (0, 1)
    assert [(hit.actor.number, hit.target.number) for hit in filtered.hits] == [(2, 5)]
    assert [cue.changes for cue in filtered.cues] == [{"Health": -4}]
    assert [change.source for change in filtered.changes] == [mages[1]]
    assert mages.number.tolist() == [1, 2, 3, 4, 5, 6]


def test_table_retained_across_restore_does_not_alias_reused_id():
    world = prowess.World(prowess.load(REPOSITORY_ROOT / "examples/swarm"))
    survivor = world.spawn("Hero")
    snapshot, limit = world.snapshot(), world.id_limit
    discarded = world.spawn("Hero")
    assert survivor.id < limit <= discarded.id
    world.actors.activate("Sprint")
    world.step(0.1)
    activations = world.results.activations

    world.restore(snapshot)
    assert world.spawn("Grunt").id == discarded.id
    assert activations.actor.alive.tolist() == [True, False]
    assert [record.actor.alive for record in activations] == [True, False]
    assert activations[0].actor == survivor


def test_cue_table_retained_across_reload_keeps_names():
    def load_catalog(*attributes):
        hit = {"modifiers": [{"attribute": "Health", "add": -1}], "cues": ["Cue.Hit"]}
        stats = dict.fromkeys(attributes, 5)
        return prowess.load({"attribute_sets": {"Stats": stats}, "effects": {"Hit": hit}})

    world = prowess.World(load_catalog("Health", "Mana"))
    world.spawn().now.apply("Hit")
    cues = world.results.cues
    world.reload(load_catalog("Mana", "Health"))
    assert cues[0].changes == {"Health": -1}


@pytest.mark.parametrize("seed", range(4))
def test_records_in_random_play_match_columns_of_every_table(seed):
    world = create_fuzz_world(2 * seed + 1)
    world.record_trace = True
    for _ in range(20):
        run_random_frame(world, seed, population=24)
        for table in (*map(partial(getattr, world.results), RESULT_TABLE_NAMES), world.projectiles):
            records = list(table)  # first, because reading a column sorts the rows with NumPy
            for field in table.fields:
                cells, column = [getattr(record, field) for record in records], table[field]
                if isinstance(column, prowess.Actors):
                    assert cells == [actor if actor.id else None for actor in column]
                else:
                    np.testing.assert_equal(cells, list(getattr(column, "names", column)))
