"""Ability code: lifetime, exceptions and bindings."""

import traceback

import numpy as np
import pytest

import prowess
from prowess.scripted import Cancelled, LoopError
from tests.support.scripted_project import (
    PROJECT,
    create_world,
    get_endings,
    load_catalog,
    step_for,
)


def test_ability_code_controls_commit_and_end():
    world, hero, log = create_world()

    @world.ability("Act")
    async def act(run):
        log.append((run.actor, run.target, run.point, run.level, run.values))
        await run.delay(0.5)
        log.append(run.commit())
        await run.delay(0.5)

    foe = world.spawn("Foe")
    assert hero.activate("Act", foe, (1, 2), 3, {"Bonus": 4}) == "activated"
    assert log == [(hero, foe, (1, 2), 3, {"Bonus": 4})]
    assert hero["Mana"] == 50 and not hero.has("State.Acting")
    assert str(hero.running[0]) == "Act is waiting for delay 0.5, or a commit"
    step_for(world, 0.5)
    assert log[1:] == ["committed"] and hero["Mana"] == 40 and hero.cooldown("Act") == 5
    assert hero.has("State.Acting") and hero.has("State.Rooted") and world.runs[0].committed
    step_for(world, 0.5)
    assert get_endings(world) == [("Act", False)] and world.runs == [] and hero.tags == {}


def test_commit_rejected_unwinds_code():
    world, hero, log = create_world()

    @world.ability("Act")
    async def act(run):
        try:
            await run.delay(0.25)
            run.commit()
            log.append("for free")
        finally:
            log.append("left")

    hero.activate("Act")
    hero.set_base("Mana", 0)
    world.step(0.25)
    assert log == ["left"] and not hero.running
    assert world.results.activations.outcome.names == ["activated", "cost"]


@pytest.mark.parametrize(
    ("stop", "cancelled"),
    [
        (lambda hero: hero.cancel("Act"), True),
        (lambda hero: hero.end("Act"), False),
        (lambda hero: hero.add_tag("State.Stunned"), True),
        (lambda hero: hero.revoke("Act"), True),
        (lambda hero: hero.despawn(), True),
        (lambda hero: hero.world.actors.despawn(), True),
        (lambda hero: hero.world.runs[0].cancel(), True),
        (lambda hero: (hero.apply("Doom"), hero.world.step(0)), True),
    ],
)
def test_cancel_or_end_runs_finally_blocks(stop, cancelled):
    world, hero, log = create_world()

    @world.ability("Act")
    async def act(run):
        run.commit()
        try:
            await run.delay(1)
            log.append("went on")
        except Cancelled:
            log.append("told")
            raise
        finally:
            log.append((run.cancelled, run.actor["Mana"], run.actor.position))

    hero.activate("Act")
    stop(hero)
    assert log == ["told", (cancelled, 40, (0, 0, 0))]
    step_for(world, 2)
    assert len(log) == 2 and world.runs == []


def test_ability_class_is_instantiated_per_activation_and_receives_hooks():
    world, hero, log = create_world()

    @world.ability("Many")
    class Guard:
        def activate(self, run):
            self.since = world.time

        def end(self, run):
            log.append((self.since, run.cancelled))

    hero.activate("Many")
    world.step(1)
    hero.activate("Many")
    step_for(world, 5)
    assert len(hero.running) == 2 and log == []
    hero.cancel("Many")
    assert log == [(0, True), (1, True)]


def test_plain_function_ends_on_return_and_cancel_does_not_return():
    world, hero, log = create_world()
    world.ability("Plain", lambda run: log.append("ran"))

    @world.ability("Other")
    async def other(run):
        run.cancel()
        log.append("went on")

    assert hero.activate("Plain") and hero.activate("Other")
    assert log == ["ran"] and get_endings(world) == [("Plain", False), ("Other", True)]


def test_asset_waits_fire_with_bound_code():
    world, hero, log = create_world()

    @world.ability("Timed")
    async def timed(run):
        async for _ in run.delay(0.25):
            log.append(world.time)

    hero.activate("Timed")
    step_for(world, 2)
    assert log == [0.25, 0.5, 0.75] and not hero.running


def test_deliver_uses_values_from_code():
    world, hero, log = create_world()
    foe = world.spawn("Foe")

    @world.ability("Bolt", deliver_at_commit=False)
    def bolt(run):
        run.commit()
        log.append(foe["Health"])
        run.deliver()
        log.append(foe["Health"])
        run.deliver(values={"Hit": -3})
        log.append(foe["Health"])

    hero.activate("Bolt")
    assert log == [100, 90, 87]
    world.ability("Bolt", lambda run: run.commit(values={"Hit": -7}))
    hero.activate("Bolt")
    assert foe["Health"] == 80


def test_activate_propagates_exception_and_cancels_ability():
    world, hero, _ = create_world()

    @world.ability("Act")
    async def broken(run):
        run.commit()
        raise KeyError("oops")

    with pytest.raises(KeyError, match="oops") as caught:
        hero.activate("Act")
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"
    assert caught.value.__notes__ == ["In the code of Act, of <Hero #1>."]
    assert get_endings(world) == [("Act", True)] and not hero.has("State.Rooted")
    world.restore(world.snapshot())


def test_step_raises_exception_after_frame_completes():
    world, hero, log = create_world()
    second, third = world.spawn_many("Hero", 2)

    @world.ability("Many")
    async def many(run):
        await run.delay(1)
        log.append(1 / run.values["Bonus"])

    for actor, bonus in ((hero, 0), (second, 0), (third, 2)):
        actor.activate("Many", values={"Bonus": bonus})
    world.add_result_system(lambda _: log.append("results"))
    with pytest.raises(ZeroDivisionError) as caught:
        world.step(1)
    assert log == [0.5, "results"] and world.runs == []
    assert "Also raised" in caught.value.__notes__[1]
    world.step(1)


def test_nested_activate_exception_is_catchable_by_caller():
    world, hero, log = create_world()
    world.ability("Plain", lambda run: 1 / 0)

    @world.ability("Other")
    async def other(run):
        try:
            run.actor.activate("Plain")
        except ZeroDivisionError:
            log.append("caught")
        await run.delay(1)

    assert hero.activate("Other") and log == ["caught"] and hero.is_running("Other")


def test_despawn_propagates_exception_from_finally_block():
    world, hero, _ = create_world()

    @world.ability("Act")
    async def act(run):
        run.commit()
        try:
            await run.delay(1)
        finally:
            raise ValueError("in finally")

    hero.activate("Act")
    with pytest.raises(ValueError, match="in finally"):
        hero.despawn()
    assert not hero.alive and world.runs == []


@pytest.mark.parametrize("waits_first", [False, True])
def test_despawn_of_own_actor_unwinds_code(waits_first):
    world, hero, log = create_world()
    other = world.spawn("Hero")

    @world.ability("Echo")
    async def echo(run):
        try:
            if waits_first:
                await run.delay(0.25)
            run.actor.despawn()
            log.append((run.actor.alive, run.actor.apply("Cut")))
            await run.delay(0)
            log.append("went on")
        finally:
            log.append("left")

    hero.send("Event.Echo")
    other.activate("Timed")
    step_for(world, 1)
    assert log == [(False, "gone"), "left"] and list(world.actors) == [other]
    assert not other.running and world.runs == []


def test_unbounded_recursion_raises_loop_error_with_cycle():
    world, hero, _ = create_world()
    world.ability("Many", lambda run: run.actor.send("Event.Echo"))
    world.ability("Echo", lambda run: run.actor.activate("Many"))
    with pytest.raises(LoopError, match="Many -> Echo -> Many"):
        hero.activate("Many")
    assert not hero.running
    world.ability("Echo", lambda run: None)
    assert hero.activate("Many")


def test_recursion_terminates_when_loop_error_is_caught():
    world, hero, log = create_world()

    @world.ability("Many")
    def many(run):
        for _ in range(10):
            try:
                run.actor.activate("Many")
            except LoopError:
                log.append("stopped")

    hero.activate("Many")
    assert 0 < len(log) < 1000 and not hero.running


def test_cancel_chain_does_not_overflow_stack():
    world, _, log = create_world()
    line = list(world.spawn_many("Hero", 300))

    @world.ability("Other")
    async def other(run):
        try:
            await run.event("Event.A")
        finally:
            log.append(run.actor)
            if run.target:
                run.target.cancel("Other")

    for actor, following in zip(line, [*line[1:], None], strict=True):
        actor.activate("Other", following)
    line[0].cancel("Other")
    assert log == line


def test_running_code_rejects_snapshot_and_clone_and_restore_cancels_it():
    world, hero, log = create_world()
    before = world.snapshot()

    @world.ability("Other")
    async def other(run):
        try:
            await run.delay(1)
        finally:
            log.append("left")

    hero.activate("Other")
    for refused in (world.snapshot, lambda: world.clone(hero)):
        with pytest.raises(RuntimeError, match="Other of <Hero #1>"):
            refused()
    world.restore(before)
    assert log == ["left"] and not hero.running
    step_for(world, 2)
    hero.activate("Other")
    step_for(world, 1)
    assert log == ["left"] * 2


def test_restore_rejected_leaves_code_running():
    world, hero, _ = create_world()
    world.track("gold", np.zeros(2))
    snapshot = world.snapshot()
    world.track("gold", np.zeros(3))

    @world.ability("Act")
    async def act(run):
        await run.delay(1)

    hero.activate("Act")
    with pytest.raises(ValueError, match="same type and shape"):
        world.restore(snapshot)
    assert hero.is_running("Act") and len(world.runs) == 1


def test_step_from_ability_code_raises():
    world, hero, _ = create_world()
    world.ability("Plain", lambda run: world.step(1))
    with pytest.raises(RuntimeError, match="from ability code"):
        hero.activate("Plain")
    assert world.frame == 0


def test_ability_binding_errors_name_the_remedy():
    world, hero, _ = create_world()
    with pytest.raises(prowess.UnknownName, match="Did you mean 'Act'"):
        world.ability("Akt")
    with pytest.raises(TypeError, match="Name the ability"):
        world.ability(print)
    with pytest.raises(TypeError, match="class with activate"):
        world.ability("Act", dict)

    @world.ability("Plain")
    def generator(run):
        yield

    with pytest.raises(TypeError, match="async def"):
        hero.activate("Plain")

    @world.ability("Plain")
    async def foreign(run):
        import asyncio

        await asyncio.sleep(0)

    with pytest.raises(TypeError, match="only its own run's tasks"):
        hero.activate("Plain")
    assert not hero.running


def test_ability_binding_does_not_affect_other_worlds():
    world, _, _ = create_world()
    world.ability("Act", lambda run: None)
    _, hero, _ = create_world()
    assert hero.activate("Act") and hero["Mana"] == 40


def test_reload_with_rename_rebinds_code():
    def create_catalog(*names):
        return prowess.load({"abilities": {name: {} for name in names}})

    world, log = prowess.ScriptedWorld(create_catalog("Guard", "Left", "Right")), []
    hero = world.spawn(abilities=["Guard", "Left", "Right"])
    for name in hero.abilities:
        world.ability(name, lambda run, name=name: log.append((run.name, name)))
    rename = {"Guard": "Block", "Left": "Right", "Right": "Left"}
    world.reload(create_catalog("Block", "Left", "Right"), rename=rename)
    for name in ("Block", "Left", "Right"):
        hero.activate(name)
    assert log == [("Block", "Guard"), ("Left", "Right"), ("Right", "Left")]


def test_reload_rejected_preserves_bindings_and_waits():
    world, hero, log = create_world()

    @world.ability("Many")
    async def many(run):
        log.append(len(await run.all_of(*(run.delay(0.25) for _ in range(300)))))

    hero.activate("Many")
    step_for(world, 0.25)
    frozen = np.zeros(1)
    world.track("frozen", frozen)
    frozen.flags.writeable = False
    with pytest.raises(prowess.SaveError, match="read-only"):
        world.reload(prowess.load(PROJECT | {"buttons": ["crouch"]}, scripted=True))
    hero.activate("Many")
    step_for(world, 0.25)
    assert log == [300, 300]


def test_random_is_determined_by_seed():
    def draw_numbers(seed):
        world, hero, log = create_world(seed=seed)
        world.ability("Plain", lambda run: log.append(run.random()))
        world.calculation("crit", lambda hit: log.append(hit.random()))
        hero.activate("Plain"), hero.apply("Crit")
        return log

    assert draw_numbers(1) == draw_numbers(1) != draw_numbers(2) and len(set(draw_numbers(1))) == 2


def test_spawn_completes_when_triggered_code_raises():
    project = {
        "attribute_sets": {"Stats": {"Health": 5}},
        "actors": {"Imp": {"tags": ["Evil"], "abilities": ["Gloat"]}},
        "abilities": {"Gloat": {"triggers": [{"tag_added": "Evil"}]}, "Hide": {}},
    }
    world, log = prowess.ScriptedWorld(prowess.load(project)), []

    @world.ability("Gloat")
    def gloat(run):
        log.append((world.actors["Health"].tolist(), world.actors.has("Evil").all()))
        raise KeyError("oops")

    with pytest.raises(KeyError, match="oops"):
        world.spawn_many("Imp", 2, abilities=["Hide"])
    assert log == [([5, 5], True)] * 2
    assert all("Hide" in imp.abilities for imp in world.actors)


def test_save_lists_running_code_and_reload_preserves_bindings(tmp_path):
    world, hero, log = create_world()

    @world.ability("Other")
    async def other(run):
        log.append(await run.play("Slash"))

    hero.activate("Other")
    with pytest.raises(RuntimeError, match="cannot be saved: Other of <Hero #1>"):
        world.save(tmp_path / "slot")
    assert list(tmp_path.iterdir()) == []
    step_for(world, 1)
    world.save(tmp_path / "slot")
    assert (
        prowess.ScriptedWorld.load(tmp_path / "slot", load_catalog()).checksum() == world.checksum()
    )
    world.reload(prowess.load(PROJECT | {"buttons": ["crouch"]}, scripted=True))
    hero.activate("Other")
    step_for(world, 1)
    assert log == [True, True]
