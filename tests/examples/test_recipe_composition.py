"""Seeded battles between actors with random sets of recipes keep the invariants of death."""

import functools
import random
from collections import Counter

import pytest

import prowess
from tests.support.paths import RECIPES_DIRECTORY
from tests.support.scenario_runner import RUNTIMES, load_catalog

RECIPE_FILES = sorted(RECIPES_DIRECTORY.glob("*/*.yaml"))
FIGHTER_COUNT = 8
FRAME_COUNT = 80
GOBLIN_BOUNTY = 25
CALLER_VALUES = {"Damage": 15, "Amount": 15}
# The test revives between steps, so polling before and after each step observes every death.
REVIVING_ASSETS = {"Resurrect", "Revive"}
OBSERVER_ASSETS = """
attribute_sets:
  Counters: {DeathCount: 0, KillCount: 0}
states:
  State.Counted:
    when: target.has("State.Dead")
    on_gain: [CountDeath, {effect: CountKill, to: source_owner}]
effects:
  CountDeath: {modifiers: {attribute: DeathCount, add: 1}}
  CountKill: {modifiers: {attribute: KillCount, add: 1}}
"""


@pytest.fixture(scope="module")
def project_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("composition")
    RECIPES_DIRECTORY.copy(directory / "recipes")
    (directory / "observer.yaml").write_text(OBSERVER_ASSETS, encoding="utf-8")
    return directory


@functools.cache
def get_recipe_assets(recipe_path, asset_kind):
    """Return the effects or abilities that the recipe adds to the basics, by name."""
    basics = getattr(load_catalog(RECIPES_DIRECTORY / "basics.yaml").project, asset_kind)
    assets = getattr(load_catalog(recipe_path).project, asset_kind)
    return {
        name: asset
        for name, asset in assets.items()
        if name not in basics and name not in REVIVING_ASSETS
    }


class RandomBattle:
    """Play random requests, and derive the expected counters from the changes to `Health`."""

    def __init__(self, world, seed):
        self.world = world
        self.generator = random.Random(seed)
        self.effects_by_fighter = {}
        self.fighters = [self.spawn_fighter(1 + index % 2) for index in range(FIGHTER_COUNT)]
        self.owner_ids = {}
        self.dead_ids = set()
        self.death_counts = Counter()
        self.kill_counts = Counter()
        self.experience = Counter()

    def choose_position(self):
        return self.generator.uniform(0, 3), self.generator.uniform(0, 3)

    def spawn_fighter(self, team):
        fighter = self.world.spawn("Hero", self.choose_position(), team=team)
        effects = self.effects_by_fighter[fighter.id] = ["Damage", "Heal"]
        for recipe_path in self.generator.sample(RECIPE_FILES, self.generator.randint(4, 24)):
            for ability in get_recipe_assets(recipe_path, "abilities"):
                fighter.now.grant(ability)
            for name, effect in get_recipe_assets(recipe_path, "effects").items():
                if effect.duration == "infinite":
                    fighter.now.apply(name, values=CALLER_VALUES)
                else:
                    effects.append(name)
        return fighter

    def make_requests(self):
        generator = self.generator
        if generator.random() < 0.3:
            kind = generator.choice(["Goblin", "Bloater"])
            self.world.spawn(kind, self.choose_position(), team=generator.randint(1, 2))
        actors = list(self.world.actors)
        for fighter in self.fighters:
            if fighter.id in self.dead_ids and generator.random() < 0.15:
                assert fighter.now.apply("Revive")
                self.dead_ids.remove(fighter.id)
            fighter.set_base("Mana", 100)
            for ability in ("Attack", generator.choice(list(fighter.abilities))):
                fighter.activate(ability, generator.choice(actors), self.choose_position())
            if "CallWolf" in fighter.abilities and generator.random() < 0.5:
                # Frequent summons make kills that are credited to an owner common.
                fighter.activate("CallWolf", point=self.choose_position())
            effect = generator.choice(self.effects_by_fighter[fighter.id])
            generator.choice(actors).apply(effect, source=fighter, values=CALLER_VALUES)

    def record_deaths(self):
        last_source_ids = {
            change.actor.id: change.source.id
            for change in self.world.results.changes
            if change.attribute == "Health" and change.change < 0
        }
        for spawn in self.world.results.spawns:
            self.owner_ids[spawn.actor.id] = spawn.owner.id
        for actor in self.world.actors:
            if actor["Health"] > 0 or actor.id in self.dead_ids:
                continue
            source_id = last_source_ids[actor.id]
            killer_id = self.owner_ids.get(source_id, source_id)
            self.dead_ids.add(actor.id)
            self.death_counts[actor.id] += 1
            self.kill_counts[killer_id] += 1
            self.experience[killer_id] += actor["Bounty"]

    def assert_invariants(self):
        assert [problem.message for problem in self.world.results.problems] == []
        for actor in self.world.actors:
            is_dead = actor.id in self.dead_ids
            assert (actor["Health"] == 0, actor.has("State.Dead")) == (is_dead, is_dead)
            assert actor["DeathCount"] == self.death_counts[actor.id]
            assert actor["KillCount"] == self.kill_counts[actor.id]
            assert actor["Experience"] == self.experience[actor.id]
        self.world.validate()


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("seed", range(10))
def test_random_recipe_sets_count_and_credit_each_death_once(project_path, seed, runtime):
    world_class = prowess.ScriptedWorld if runtime == "scripted" else prowess.World
    world = world_class(load_catalog(project_path, runtime), seed=seed, record_changes=True)
    battle = RandomBattle(world, seed)

    for _ in range(FRAME_COUNT):
        battle.make_requests()
        battle.record_deaths()  # scripted requests kill immediately, and the step despawns goblins
        world.step(0.25)
        battle.record_deaths()
        battle.assert_invariants()

    credited_kill_count = sum(fighter["KillCount"] for fighter in battle.fighters)
    assert credited_kill_count == battle.death_counts.total() > FIGHTER_COUNT
    assert battle.experience.total() >= GOBLIN_BOUNTY
