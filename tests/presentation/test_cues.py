"""`CueManager`."""

import pytest

import prowess
from prowess.presentation import CueManager


def test_parent_tag_handler_receives_child_cues_in_order(world, hero):
    cues, received, removed = CueManager(world), [], []
    cues.on("Cue.Hurt", lambda cue: received.append((cue.cue, cue.kind)))
    cues.on("Cue", kind="removed")(lambda cue: removed.append(cue.effect))
    for effect in ("Burn", "Glow", "Hit"):
        hero.apply(effect)
    for _ in range(4):
        world.step(0.5)
    burn, hit = "Cue.Hurt.Burn", "Cue.Hurt.Hit"
    assert received == [(burn, "added"), (hit, "executed"), (burn, "removed")]
    assert removed == ["Burn"]


@pytest.mark.parametrize("auto", [True, False])
def test_cue_manager_delivers_each_cue_once_from_any_source(world, hero, auto):
    hero.now.apply("Hit", level=99)  # before the handler is registered
    cues, levels = CueManager(world, auto=auto), []
    cues.on("Cue.Hurt", lambda cue: levels.append(cue.level))
    system = world.add_result_system(lambda _: hero.now.apply("Hit", level=4))
    hero.now.apply("Hit", level=1)
    cues.update()
    hero.now.apply("Hit", level=2)
    hero.apply("Hit", level=3)
    world.step(0.1)
    world.remove_system(system)
    hero.now.apply("Hit", level=5)
    hero.preview("Hit")
    world.step(0.1)
    world.step(0.1)
    cues.update()
    cues.update()
    assert levels == [1, 2, 3, 4, 5]


def test_cue_manager_resumes_after_handler_exception(world, hero):
    cues, levels = CueManager(world), []

    @cues.on("Cue.Hurt.Hit")
    def handler(cue):
        levels.append(cue.level)
        if cue.level == 1:
            hero.now.apply("Hit", level=3)
            raise KeyError("mine")

    hero.apply("Hit", level=1)
    hero.apply("Hit", level=2)
    with pytest.raises(KeyError, match="mine"):
        world.step(0.1)
    world.step(0.1)
    assert levels == [1, 2, 3]


def test_cue_manager_supports_batches_and_actor_filter(catalog):
    world = prowess.World(catalog, threads=2)
    actors = world.spawn_many("Hero", 20_000)
    cues, batches, filtered_cues = CueManager(world), [], []
    cues.on("Cue.Hurt.Hit", batches.append, batch=True)
    cues.on("Cue.Hurt", filtered_cues.append, kind="executed", actor=actors[12_345])
    actors.apply("Burn")
    actors.apply("Hit")
    world.step(0.1)
    (batch,) = batches
    assert (batch.actor.ids == actors.ids).all() and (batch.change == -5).all()
    assert [(cue.actor, cue.changes) for cue in filtered_cues] == [(actors[12_345], {"Health": -5})]


def test_cancel_discard_restore_and_close_suppress_cues(world, hero):
    cues, received = CueManager(world, auto=False), []
    subscription = cues.on("Cue", received.append)
    snapshot = world.snapshot()
    for drop_cues in (cues.discard, lambda: world.restore(snapshot)):
        hero.now.apply("Hit")
        world.step(0.1)
        drop_cues()
        cues.update()
    assert received == []
    hero.now.apply("Hit")
    cues.update()
    subscription.cancel()
    cues.on("Cue", received.append)
    cues.close()
    hero.now.apply("Hit")
    cues.update()
    assert len(received) == 1


def test_cue_manager_unknown_tag_or_kind_raises(world):
    with pytest.raises(prowess.UnknownName, match=r"Cue\.Hurt"):
        CueManager(world).on("Cue.Hurd", print)
    with pytest.raises(prowess.UnknownName, match="added"):
        CueManager(world).on("Cue", print, kind="add")
