"""Random ability code on random projects: the world keeps its invariants."""

import contextlib
import random

import pytest

import prowess
from prowess.scripted import Circle, LoopError
from tests.support.fuzz.magnitudes import ABILITIES, ATTRIBUTES, EFFECTS, EVENTS, MONTAGES, TAGS
from tests.support.fuzz.projects import generate_project
from tests.support.fuzz.requests import populate_world, run_random_frame


class InjectedError(Exception):
    pass


class RandomCodeGenerator(random.Random):
    """Makes random requests and awaits random tasks, and counts unfinished coroutines."""

    unfinished_count = 0
    request_count = 0

    def create_task(self, run, depth):
        tag, seconds = self.choice(TAGS), self.choice([0, 0.1, 0.4])
        options = [
            *[lambda: run.delay(seconds)] * 4,
            lambda: self.choice([run.tag_added, run.tag_absent])(tag),
            lambda: run.attribute_changed(self.choice(ATTRIBUTES)),
            lambda: run.event(self.choice(EVENTS)),
            run.effect_applied,
            lambda: run.input_held(seconds, "fire"),
            lambda: run.play(self.choice(MONTAGES)),
            lambda: run.play(self.choice(MONTAGES)).notify("Hit"),
            lambda: run.choose_targets(Circle(3)),
        ]
        if depth < 2:
            group = self.choice([run.first_of, run.all_of])
            options += [
                lambda: group(self.create_task(run, depth + 1), self.run_code(run, depth + 1))
            ] * 3
        return self.choice(options)()

    def send_request(self, actor):
        self.request_count += 1
        actors = actor.world.actors
        other = actors[self.randrange(len(actors))] if len(actors) else actor
        receiver = self.choice([actor, actor, other])
        options = [
            *[lambda: receiver.apply(self.choice(EFFECTS), other)] * 3,
            lambda: receiver.activate(self.choice(ABILITIES), other),
            lambda: self.choice([receiver.cancel, receiver.end, receiver.revoke])(
                self.choice(ABILITIES)
            ),
            lambda: self.choice([receiver.add_tag, receiver.remove_tag])(self.choice(TAGS)),
            lambda: receiver.remove(self.choice(EFFECTS)),
            lambda: receiver.send(self.choice(EVENTS), other),
            lambda: receiver.indicator and receiver.indicator.confirm(),
            lambda: receiver.alive and receiver.attributes,
            lambda: self.random() < 0.2 and receiver.despawn(),
            lambda: self.random() < 0.2 and len(actors) < 12 and actor.world.spawn("K0"),
        ]
        self.choice(options)()
        if self.random() < 0.02:
            raise InjectedError

    async def run_code(self, run, depth=0):
        self.unfinished_count += 1
        try:
            for _ in range(self.randint(0, 3)):
                self.choice([run.commit, run.commit, run.deliver, run.random])()
                self.send_request(run.actor)
                await self.create_task(run, depth)
        finally:
            self.unfinished_count -= 1
            if self.random() < 0.3:
                self.send_request(run.actor)

    def calculate(self, hit):
        hit.add(self.choice(ATTRIBUTES), hit.random())
        if self.random() < 0.3:
            self.send_request(hit.target)


def play_with_random_code(seed, frames):
    project = generate_project(seed, excluded_features={"loops"})
    project["calculations"]["Strike"]["code"] = "strike"
    world = prowess.ScriptedWorld(prowess.load(project, scripted=True), seed, max_actors=200)
    generator, scripted_abilities = RandomCodeGenerator(seed), ABILITIES[1:6]
    for name in scripted_abilities:
        world.ability(name, generator.run_code)
    if world.catalog.code_calculations:
        world.calculation("strike", generator.calculate)
    for frame in range(frames):
        with contextlib.suppress(InjectedError, LoopError):
            if len(world) < 5:
                populate_world(world, 6, seed + frame)
            run_random_frame(
                world,
                seed,
                excluded_operations={"clone", "others"},
                mean_operation_count=8,
                population=10,
            )
        world.validate()
        running = [
            (a.id, r.id) for a in world.actors for r in a.running if r.ability in scripted_abilities
        ]
        assert sorted((run.actor.id, run.id) for run in world.runs) == sorted(running)
    while len(world):
        with contextlib.suppress(InjectedError, LoopError):
            world.actors.despawn()
    assert (generator.unfinished_count, world.runs) == (0, [])
    world.restore(world.snapshot())
    return generator.request_count


@pytest.mark.parametrize("seed", range(10))
def test_random_ability_code_preserves_invariants(seed):
    assert play_with_random_code(seed, 40) > 0
