"""Running ability code across saves, snapshots and reloads."""

import pytest

import prowess
from prowess import ScriptedWorld


def load_rules(aura="Aura", tag="Ping", **extra_abilities):
    return prowess.load(
        {
            "attribute_sets": {"Stats": {"Mana": 100}},
            "tags": [tag],
            "effects": {"Gain": {"modifiers": [{"attribute": "Mana", "add": 1}]}},
            "abilities": extra_abilities | {aura: {"cost": {"Mana": 10}, "owned_tags": ["Lit"]}},
        }
    )


async def pulse(run):
    run.commit()
    async for _ in run.delay(1):
        run.state["count"] = run.state.get("count", 0) + 1
        run.actor.apply("Gain")


def start_aura(code=pulse, **options):
    world = ScriptedWorld(load_rules())
    world.ability("Aura", code, **options)
    hero = world.spawn(abilities=["Aura"])
    hero.activate("Aura")
    world.step(2.75)
    return world, hero


def test_load_with_resumable_code_continues_identically(tmp_path):
    world, hero = start_aura(resumable=True)
    world.save(tmp_path / "slot")
    loaded = ScriptedWorld.load(tmp_path / "slot", world.catalog)
    with pytest.raises(RuntimeError, match="Aura, which is not bound"):
        loaded.step(1)
    loaded.ability("Aura", pulse, resumable=True)
    assert loaded.checksum() == world.checksum()
    for stepped_world in (world, loaded):
        stepped_world.step(0.25)
    [run] = loaded.runs
    assert (run.resumed, dict(run.state), loaded.actor(hero.id)["Mana"]) == (True, {"count": 3}, 93)
    assert loaded.checksum() == world.checksum()
    loaded.validate()


def test_restore_on_every_frame_keeps_resumable_timers():
    world, hero = start_aura(resumable=True)
    for _ in range(9):
        snapshot = world.snapshot()
        world.step(5)
        world.restore(snapshot)
        world.validate()
        world.step(0.25)
    assert (hero["Mana"], world.runs[0].state["count"]) == (95, 5)
    with pytest.raises(ValueError, match="Use a save"):
        prowess.World(world.catalog).restore(snapshot)


def test_restore_bytes_delivers_event_sent_before_save():
    async def listen(run):
        async for _ in run.event("Ping"):
            run.actor.apply("Gain")

    world, hero = start_aura(listen, resumable=True)
    hero.send("Ping")
    world.restore_bytes(world.to_bytes())
    world.step(0.1)
    assert hero["Mana"] == 101


@pytest.mark.parametrize("world_type", [prowess.World, ScriptedWorld])
def test_to_bytes_with_cancel_code_cancels_only_the_saved_copy(world_type):
    world, hero = start_aura()
    with pytest.raises(RuntimeError, match="cancel_code=True"):
        world.to_bytes()
    loaded = world_type(world.catalog)
    loaded.restore_bytes(world.to_bytes(cancel_code=True))
    assert not loaded.actor(hero.id).is_running("Aura") and not loaded.actor(hero.id).has("Lit")
    snapshot = world.snapshot(cancel_code=True)
    world.step(0.25)
    assert hero["Mana"] == 93
    world.restore(snapshot)
    assert (hero["Mana"], hero.is_running("Aura"), world.runs) == (92, False, [])


def test_reload_keeps_code_running_under_new_names():
    async def wait_for_both(run):
        run.commit()
        await run.all_of(run.delay(3), run.event("Ping"))
        run.actor.apply("Gain")

    world, hero = start_aura(wait_for_both)
    catalog = load_rules("Halo", "Pong", First={"waits": [{"event": "Aaa", "do": "end"}]})
    world.reload(catalog, rename={"Aura": "Halo", "Ping": "Pong"})
    hero.send("Pong")
    world.step(0.125)
    assert (hero["Mana"], world.runs[0].name) == (90, "Halo")
    world.step(0.125)
    assert (hero["Mana"], world.runs) == (91, [])


def test_reload_rejected_keeps_code_and_drop_unwinds_it():
    log = []

    async def guarded_pulse(run):
        try:
            await pulse(run)
        finally:
            log.append("unwound")

    world, hero = start_aura(guarded_pulse)
    with pytest.raises(prowess.SaveError):
        world.reload(load_rules("Other"))
    world.step(0.25)
    assert (hero["Mana"], log) == (93, [])
    world.reload(load_rules("Other"), drop=["Aura"])
    world.step(1)
    assert (hero["Mana"], log, world.runs) == (93, ["unwound"], [])


def test_run_state_with_non_number_raises():
    world, hero = start_aura(resumable=True)
    with pytest.raises(TypeError, match="store its id"):
        world.runs[0].state["target"] = hero


async def request_and_pulse(run):
    run.actor.remove_tag("Ping")
    await pulse(run)


@pytest.mark.parametrize("code", [pulse, request_and_pulse])
def test_restore_with_disabled_actor_keeps_remaining_delay(code):
    world, hero = start_aura(code, resumable=True)
    hero.enabled = False
    world.step(5)
    checksum = world.checksum()

    world.restore_bytes(world.to_bytes())

    assert world.actors[0].running[0].waits[0].remaining == 0.25
    assert code is request_and_pulse or world.checksum() == checksum


def test_delay_started_while_disabled_counts_from_enabling():
    world = ScriptedWorld(load_rules())
    world.ability("Aura", pulse, resumable=True)
    hero = world.spawn(abilities=["Aura"])
    hero.activate("Aura")
    hero.enabled = False
    world.step(5)

    world.runs[0].delay(2)

    assert [wait.remaining for wait in hero.running[0].waits] == [1, 2]


def load_order_rules():
    append_digit = {"modifiers": {"attribute": "Log", "override": "10 * target.Log + level"}}
    later = {"waits": {"delay": 1, "do": [{"effect": "Append"}, "end"]}}
    return prowess.load(
        {
            "attribute_sets": {"Stats": {"Log": 0}},
            "effects": {"Append": append_digit},
            "abilities": {"Code": {}, "Later": later},
        }
    )


async def append_after_delay(run):
    await run.delay(1)
    run.actor.apply("Append", level=1)


@pytest.mark.parametrize(
    "round_trip",
    [
        lambda world: None,
        lambda world: world.restore(world.snapshot()),
        lambda world: world.restore_bytes(world.to_bytes()),
        lambda world: world.reload(load_order_rules()),
    ],
    ids=["none", "snapshot", "save", "reload"],
)
def test_round_trip_keeps_firing_order_of_code_and_asset_waits(round_trip):
    world = ScriptedWorld(load_order_rules())
    world.ability("Code", append_after_delay, resumable=True)
    hero = world.spawn(abilities=["Code", "Later"])
    hero.activate("Code")
    hero.activate("Later", level=2)

    round_trip(world)
    world.step(1)

    assert hero["Log"] == 12


@pytest.mark.parametrize("is_restored", [False, True])
@pytest.mark.parametrize("padding_count", [0, 63, 200])
def test_wait_of_later_actor_sees_event_from_code_in_same_frame(is_restored, padding_count):
    async def ping_target(run):
        await run.delay(1)
        run.target.send("Ping")

    listen = {"waits": {"event": "Ping", "do": [{"apply": "Gain"}, "end"]}}
    world = ScriptedWorld(load_rules(Listen=listen))
    world.ability("Aura", ping_target, resumable=True)
    sender = world.spawn(abilities=["Aura"])
    world.spawn_many(None, padding_count)
    listener = world.spawn(abilities=["Listen"])
    listener.activate("Listen")
    sender.activate("Aura", target=listener)
    world.step(0.5)
    if is_restored:
        world.restore_bytes(world.to_bytes())

    world.step(0.5)

    assert listener["Mana"] == 101
