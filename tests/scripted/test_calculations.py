"""Calculations written in Python."""

import numpy as np
import pytest

import prowess
from prowess.scripted import LoopError
from tests.support.scripted_project import PROJECT, create_world, load_catalog


def test_calculation_combines_with_asset_modifiers_and_publishes_lets():
    world, hero, log = create_world()
    foe = world.spawn("Foe")

    @world.calculation("crit")
    def crit(hit):
        log.append((hit.effect, hit.source, hit.target, hit.level, hit.values))
        hit.lets["crit"] = True
        hit.add("Health", 30 - hit.lets["power"])
        hit.multiply("MaxHealth", 2)

    foe.apply("Crit", hero, 2, {"Bonus": 1})
    assert log == [("Crit", hero, foe, 2, {"Bonus": 1})]
    # The maximum is written first, so the gain is not lost to the old one.
    assert (foe["Health"], foe["MaxHealth"], foe["Mana"]) == (119, 200, 51)
    assert world.results.cues[0].values == {"power": 10, "crit": 1}
    assert hero.preview("Crit").changes["Health"] == 19 and hero["Health"] == 100


def test_calculation_runs_each_period_after_source_despawns():
    world, hero, _ = create_world()
    foe = world.spawn("Foe")
    world.calculation("bleed", lambda hit: hit.add("Health", -hit.source["Power"] * hit.stacks))
    foe.apply("Bleed", hero)
    foe.apply("Bleed", hero)
    world.step(1)
    hero.despawn()
    world.step(10)
    assert foe["Health"] == 40


def test_calculation_supports_many_modifiers_requests_and_despawn():
    world, hero, _ = create_world()
    foe = world.spawn("Foe")

    @world.calculation("crit")
    def crit(hit):
        for _ in range(4000):
            hit.add("Health", -1 / 128)
        if hit.target == hero:
            foe.apply("Crit")
        else:
            foe.despawn()

    assert hero.apply("Crit") == "applied"
    assert hero["Health"] == 100 - 1 - 31.25 and not foe.alive


def test_calculation_that_raises_adds_no_modifiers():
    world, hero, _ = create_world()
    with pytest.raises(ValueError, match=r"@world.calculation\('crit'\)"):
        hero.apply("Crit")
    world.calculation("crit", lambda hit: (hit.add("Mana", -5), hit.add("Health", float("nan"))))
    with pytest.raises(ValueError, match="finite"):
        hero.apply("Crit")
    world.calculation("crit", lambda hit: hit.target.apply("Crit"))
    with pytest.raises(LoopError, match="crit -> crit"):
        hero.apply("Crit")
    assert hero["Mana"] == 50 and hero["Health"] == 100 - 2 - 33


def test_calculation_let_accepts_only_numbers_and_booleans():
    world, hero, _ = create_world()
    world.calculation("crit", lambda hit: hit.lets.update(crit=np.True_))
    hero.apply("Crit")
    assert hero["Mana"] == 51
    world.calculation("crit", lambda hit: hit.lets.update(crit="yes"))
    with pytest.raises(TypeError, match="crit must be a number, not 'yes'"):
        hero.apply("Crit")


def test_calculation_code_is_rejected_by_batch_runtime():
    with pytest.raises(prowess.BakeError, match=r"(?s)formulas.*scripted=True"):
        prowess.load(PROJECT)
    with pytest.raises(ValueError, match="formulas"):
        prowess.World(load_catalog())
    lenient = prowess.ScriptedWorld(prowess.load(PROJECT, lenient=True))
    with pytest.raises(ValueError, match="scripted=True"):
        lenient.calculation("crit")
