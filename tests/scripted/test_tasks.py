"""Tasks that ability code awaits."""

import pytest

import prowess
from tests.support.scripted_project import create_world, step_for


def run_code(code, ability="Other", **options):
    """Start `code(run, log)` on a new hero."""
    world, hero, log = create_world(**options)
    world.ability(ability, lambda run: code(run, log))
    hero.activate(ability)
    return world, hero, log


WAITS = {
    "delay": (lambda run: run.delay(1.25), lambda hero: None),
    "tag_present": (lambda run: run.tag_present("Event.A"), lambda hero: hero.add_tag("Event.A")),
    "tag_added": (lambda run: run.tag_added("Event.A"), lambda hero: hero.add_tag("Event.A")),
    "tag_absent": (lambda run: run.tag_absent("Event.B"), lambda hero: hero.remove_tag("Event.B")),
    "tag_removed": (lambda r: r.tag_removed("Event.B"), lambda hero: hero.remove_tag("Event.B")),
    "above": (lambda run: run.attribute_above("Mana", 60), lambda hero: hero.set_base("Mana", 60)),
    "below": (lambda run: run.attribute_below("Health", 90), lambda hero: hero.apply("Cut")),
    "changed": (lambda run: run.attribute_changed("Health"), lambda hero: hero.apply("Cut")),
    "event": (lambda run: run.event("Event.A"), lambda hero: hero.send("Event.A")),
    "effect": (lambda run: run.effect_applied("Cut"), lambda hero: hero.apply("Cut")),
    "any_effect": (lambda run: run.effect_applied(), lambda hero: hero.apply("Root")),
    "pressed": (lambda run: run.input_pressed(), lambda hero: hero.press("alt")),
    "released": (lambda run: run.input_released("jump"), lambda hero: hero.release("jump")),
    "held": (lambda run: run.input_held(1.25, "jump"), lambda hero: None),
    "double_tap": (lambda run: run.input_double_tap(2), lambda hero: hero.press("alt")),
}


@pytest.mark.parametrize(("task", "cause"), WAITS.values(), ids=WAITS)
def test_wait_completes_in_frame_of_its_cause(task, cause):
    world, hero, log = create_world()
    hero.add_tag("Event.B"), hero.press("jump")

    @world.ability("Other")
    async def other(run):
        await task(run)
        log.append(world.time)

    hero.activate("Other")
    step_for(world, 1)
    cause(hero)
    step_for(world, 1)
    assert log == [1.25]


def test_tasks_return_event_details():
    async def code(run, log):
        log += await run.all_of(
            run.event("Event.A"), run.effect_applied(), run.attribute_changed("Health")
        )

    world, hero, log = run_code(code)
    foe = world.spawn("Foe")
    hero.apply("Cut", foe), hero.send("Event.A", foe, 3)
    world.step(0)
    assert log == [("Event.A", foe, 3), ("Cut", foe), (100, 90)]


def test_event_wait_receives_same_frame_events_once_in_order():
    async def code(run, log):
        while True:
            log.append((await run.event("Event.A")).magnitude)
            log.append((await run.event("Event.B")).magnitude)

    world, hero, log = run_code(code)
    for magnitude, tag in enumerate("BAABAB"):
        hero.send(f"Event.{tag}", magnitude=magnitude)
    step_for(world, 1)
    assert log == [1, 3, 4, 5]


def test_event_wait_ignores_earlier_events():
    world, hero, log = create_world()

    @world.ability("Echo")
    async def echo(run):
        log.append(run.values["event"])
        log.append((await run.event("Event.Echo")).magnitude * 10)

    hero.send("Event.Echo", magnitude=1)
    step_for(world, 1)
    assert log == [1]
    hero.send("Event.Echo", magnitude=2)
    step_for(world, 1)
    assert log == [1, 2, 20]


def test_async_for_repeats_without_drift_and_stops_on_break():
    async def code(run, log):
        async for _ in run.delay(0.25):
            log.append(run.world.time)
            if len(log) == 5:
                break
        async for change in run.attribute_changed("Health"):
            log.append(change.new)

    world, hero, log = run_code(code)
    step_for(world, 2, dt=0.4)
    assert log == [0.4, 0.8, 0.8, 1.2, 1.6]
    for _ in range(2):
        hero.apply("Cut")
        step_for(world, 1)
    assert log[5:] == [90, 80]
    assert "delay" not in [wait.kind for wait in hero.running[0].waits]


def test_async_for_buffers_results_while_body_awaits():
    async def code(run, log):
        async for event in run.event("Event.A"):
            await run.delay(1)
            log.append((event.magnitude, run.world.time))

    world, hero, log = run_code(code)
    hero.send("Event.A", magnitude=1), hero.send("Event.A", magnitude=2)
    step_for(world, 3)
    assert log == [(1, 1.25), (2, 2.25)]


def test_delay_of_zero_resumes_once_per_frame():
    async def code(run, log):
        while True:
            await run.delay(0)
            log.append(run.world.frame)

    world, _, log = run_code(code)
    step_for(world, 0.75)
    assert log == [1, 2, 3]


def test_input_held_returns_false_on_release():
    async def code(run, log):
        while True:
            log.append((await run.input_held(1), run.world.time))

    world, hero, log = run_code(code)
    hero.press("alt")
    step_for(world, 0.5)
    hero.release("alt")
    step_for(world, 0.5)
    hero.press("alt")
    step_for(world, 1.25)
    assert log == [(False, 0.75), (True, 2.25)]


def test_first_of_cancels_remaining_tasks():
    async def ticking(run, log):
        try:
            async for _ in run.delay(0.25):
                log.append("tick")
        finally:
            log.append("stopped")

    async def code(run, log):
        which, event = await run.first_of(ticking(run, log), run.delay(9), run.event("Event.A"))
        log.append((which, event.tag))
        await run.event("Event.B")

    world, hero, log = run_code(code)
    step_for(world, 0.5)
    hero.send("Event.A")
    world.step(0)
    step_for(world, 1)
    assert log == ["tick", "tick", "stopped", (2, "Event.A")]
    assert [wait.text for wait in hero.running[0].waits] == ["event Event.B"]


def test_all_of_raises_member_exception_at_await():
    async def broken(run):
        await run.delay(0.25)
        raise KeyError("inner")

    async def code(run, log):
        try:
            await run.all_of(broken(run), run.delay(9))
        except KeyError:
            log.append(run.world.time)

    world, hero, log = run_code(code)
    step_for(world, 1)
    assert log == [0.25] and not hero.running


def test_start_ties_coroutine_lifetime_and_exceptions_to_ability():
    async def side(run, log):
        try:
            await run.event("Event.A")
            raise KeyError("side")
        finally:
            log.append("side")

    async def code(run, log):
        run.start(side(run, log))
        try:
            await run.delay(1)
        finally:
            log.append("main")

    world, hero, log = run_code(code)
    hero.cancel("Other")
    assert log == ["side", "main"]
    hero.activate("Other"), hero.send("Event.A")
    with pytest.raises(KeyError, match="side"):
        world.step(0)
    assert log == ["side", "main"] * 2 and not hero.running


def test_delay_uses_per_actor_clock():
    async def code(run, log):
        await run.delay(2)
        log.append("woke")

    world, hero, log = run_code(code, clock="per_actor")
    world.spawn("Foe").advance(5)
    hero.advance(1)
    assert log == []
    hero.advance(1)
    assert log == ["woke"]


def test_thousands_of_delays_resume_their_own_coroutines():
    world, _, log = create_world()

    @world.ability("Many")
    async def many(run):
        await run.delay(run.values["Bonus"])
        log.append((world.time, run.values["Bonus"]))

    world.spawn_many("Hero", 1500).activate("Many", values={"Bonus": [1, 2, 3] * 500})
    step_for(world, 3, dt=1)
    assert log == [(1, 1)] * 500 + [(2, 2)] * 500 + [(3, 3)] * 500


@pytest.mark.parametrize(
    ("task", "error", "message"),
    [
        (lambda run: run.delay(-1), ValueError, "seconds"),
        (lambda run: aiter(run.delay(0)), ValueError, "at least 0.001"),
        (lambda run: run.event("Event.C"), prowess.UnknownName, "Event.C"),
        (lambda run: run.input_pressed(), ValueError, "input: BUTTON"),
        (lambda run: run.first_of(3), TypeError, "tasks"),
        (lambda run: run.montage_done(), ValueError, "run.play"),
        (lambda run: run.play("Slash").notify("Hti"), prowess.UnknownName, "notify of Slash"),
        (lambda run: run.play("Slash").jump("Loop"), prowess.UnknownName, "section of Slash"),
    ],
)
def test_invalid_task_raises_and_ends_ability(task, error, message):
    world, hero, _ = create_world()
    world.ability("Plain", task)
    with pytest.raises(error, match=message):
        hero.activate("Plain")
    step_for(world, 1)
    assert not hero.running and hero.montages == []


@pytest.mark.parametrize("dt", [0.25, 2])
def test_montage_notifies_resume_code(dt):
    async def code(run, log):
        montage = run.montage
        for wait, name in [(montage.notify, "Start"), (montage.notify, "Window")]:
            log.append(await wait(name) and name)
        log.append(await montage.notify("Hit") and run.world.time)
        log.append(await montage.notify_end("Window") and await run.montage_done())
        log.append(await montage.notify("Hit"))

    world, hero, log = run_code(code, "Swing")
    step_for(world, 2, dt)
    assert log == ["Start", "Window", max(0.5, dt), True, False] and not hero.running


def test_montage_link_jump_and_stop_control_playback():
    async def code(run, log):
        beam = run.play("Beam")
        await beam.section("Loop")
        await beam.section("Loop")
        beam.link("Loop", "Out")
        await beam.section("Out")
        beam.jump("In")
        await run.delay(0.5)
        log.append((run.world.time, beam.player.section, beam.stop()))
        log += [await beam, beam.stop()]

    world, _, log = run_code(code)
    step_for(world, 4)
    assert log == [(3.5, "In", True), False, False]


def test_play_interrupts_previous_montage_and_yields_all_events():
    async def code(run, log):
        first = run.play("Slash")
        await run.delay(0.25)
        second = run.play("Slash")
        assert not first.stop()
        log += [event.kind async for event in second]
        log += [await first, await second]

    world, _, log = run_code(code)
    step_for(world, 2)
    assert log == [
        *("started", "notify", "notify_begin", "notify", "notify_end", "blending_out", "ended"),
        *(False, True),
    ]


def test_montage_survives_first_of_and_stops_with_ability():
    async def code(run, log):
        slash = run.play("Slash")
        await run.first_of(slash, run.delay(0.25))
        log.append(await slash.notify("Hit"))

    world, _, log = run_code(code)
    step_for(world, 0.75)
    assert log == [True] and world.results.montage_events[-1].kind == "interrupted"
