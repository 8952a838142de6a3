"""An invalid call raises a descriptive error and changes no state."""

from math import inf, nan
from types import SimpleNamespace

import numpy as np
import pytest

from prowess import World, load
from prowess.assets import UnknownName
from prowess.world import GoneError, LimitError
from tests.support.sample_project import create_duel, load_sample_catalog

# (exception type, expected substring of the message, call)
INVALID_CALLS = [
    (UnknownName, "Burn", lambda game: game.hero.apply("Brun")),
    (UnknownName, "Bolt", lambda game: game.grunts.now.activate("bolt")),
    (UnknownName, "Health", lambda game: game.hero["Helth"]),
    (UnknownName, "attribute", lambda game: game.hero[["Health"]]),
    (UnknownName, "Amount", lambda game: game.hero.apply("Damage", values={"Amont": 1})),
    (UnknownName, "Grunt", lambda game: game.world.spawn("Grnt")),
    (UnknownName, "Bolt", lambda game: game.world.spawn("Grunt", abilities=["Blot"])),
    (UnknownName, "fire", lambda game: game.hero.press("fier")),
    (UnknownName, "Cut", lambda game: game.hero.montage().jump("Cot")),
    (UnknownName, "enemies", lambda game: game.world.within((0, 0), 1, affects="enemy")),
    (UnknownName, "effects", lambda game: game.world.add_stage_system("effect", print)),
    (ValueError, "another world", lambda game: game.hero.apply("Burn", game.foreign_actor)),
    (ValueError, "another world", lambda game: game.grunts.apply("Burn", game.foreign_actor)),
    (
        ValueError,
        "another world",
        lambda game: game.grunts[:2].apply("Burn", game.foreign_actor.world.actors),
    ),
    (ValueError, "another world", lambda game: game.world.clone(game.foreign_actor)),
    (ValueError, "another world", lambda game: game.world.despawn(game.foreign_actor)),
    (ValueError, "another world", lambda game: game.world.select([game.hero, game.foreign_actor])),
    (ValueError, "another world", lambda game: game.world.within(game.foreign_actor, 1)),
    (ValueError, "another world", lambda game: game.world.results.cues.of(game.foreign_actor)),
    (ValueError, "another world", lambda game: setattr(game.hero, "aim", game.foreign_actor)),
    (ValueError, "3 actors", lambda game: game.grunts.apply("Burn", game.grunts[:2])),
    (ValueError, "3 actors", lambda game: game.grunts.apply("Burn", level=[1, 2])),
    (
        ValueError,
        "3 actors",
        lambda game: game.grunts.now.apply("Damage", values={"Amount": [1, 2]}),
    ),
    (ValueError, "3 actors", lambda game: game.grunts.set_base("Mana", np.ones((3, 3)))),
    (ValueError, "3 actors", lambda game: game.grunts.move_to(np.zeros((4, 2)))),
    (ValueError, "3 actors", lambda game: game.grunts.set_button("fire", [True])),
    (ValueError, "2 actors", lambda game: game.world.spawn_many("Grunt", 2, yaw=[1, 2, 3])),
    (ValueError, "(x, z)", lambda game: game.hero.move_to((1, 2, 3, 4))),
    (ValueError, "(x, z)", lambda game: game.world.nearest_each([1, 2, 3, 4])),
    (ValueError, "list of points", lambda game: game.world.nearest_each((1, 2))),
    (ValueError, "finite", lambda game: game.hero.set_base("Health", nan)),
    (ValueError, "finite", lambda game: game.hero.set_base("Health", 10**400)),
    (ValueError, "finite", lambda game: game.grunts.set_base("Health", [1, nan, 3])),
    (ValueError, "finite", lambda game: game.grunts.set_base("Health", np.float32([1, inf, 3]))),
    (ValueError, "finite", lambda game: game.hero.set_base("Health", np.float32(inf))),
    (ValueError, "finite", lambda game: game.hero.now.apply("Damage", values={"Amount": inf})),
    (ValueError, "finite", lambda game: game.hero.send("Event.Go", magnitude=nan)),
    (ValueError, "finite", lambda game: game.hero.move_to((1, nan, 2))),
    (ValueError, "finite", lambda game: game.hero.move_to((1, 1e300, 2))),
    (ValueError, "finite", lambda game: game.hero.activate("Nova", point=(nan, 0))),
    (ValueError, "finite", lambda game: game.world.spawn("Grunt", attributes={"Health": nan})),
    (ValueError, "finite", lambda game: game.world.spawn("Grunt", radius=-1)),
    (ValueError, "finite", lambda game: game.world.within((0, 0), nan)),
    (ValueError, "finite", lambda game: game.hero.montage().set_rate(-1)),
    (ValueError, "dt", lambda game: game.world.step(-0.1)),
    (ValueError, "dt", lambda game: game.world.step(nan)),
    (ValueError, "dt", lambda game: game.world.step(inf)),
    (LimitError, "time ends", lambda game: game.world.step(2e9)),
    (ValueError, "time_scale", lambda game: setattr(game.world, "time_scale", -1)),
    (ValueError, "level", lambda game: game.hero.apply("Burn", level=-(2**31))),
    (ValueError, "level", lambda game: game.grunts.grant("Nova", [1, 2, 2**40])),
    (ValueError, "stacks", lambda game: game.hero.remove("Burn", stacks=0)),
    (ValueError, "count", lambda game: game.world.spawn_many("Grunt", -1)),
    (ValueError, "derived", lambda game: game.hero.set_base("Fury", 1)),
    (ValueError, "runtime", lambda game: game.hero.apply("Burn", values={"<hop>": 1})),
    (ValueError, "another actor", lambda game: game.grunts[0].remove(game.hero.effects[0].handle)),
    (ValueError, "per_actor", lambda game: game.hero.advance(1)),
    (ValueError, "not ids", lambda game: game.world.actor(10**15)),
    (ValueError, "not ids", lambda game: game.world.select([5000])),
    (ValueError, "not a system", lambda game: game.world.remove_system(print)),
    (ValueError, "record_changes", lambda game: game.world.results.changes),
    (ValueError, "another catalog", lambda game: game.world.restore(World(load({})).snapshot())),
    (LimitError, "64 tags", lambda game: game.hero.remove_tagged(["Debuff"] * 65)),
    (TypeError, "number", lambda game: game.world.step("0.1")),
    (TypeError, "number", lambda game: game.hero.set_base("Health", None)),
    (TypeError, "number", lambda game: game.grunts.set_base("Health", ["1", "2", "3"])),
    (TypeError, "integer", lambda game: game.hero.apply("Burn", level=1.5)),
    (TypeError, "Actor", lambda game: game.hero.apply("Burn", game.grunts)),
    (TypeError, "Actor", lambda game: game.hero.activate("Bolt", (0, 2))),
    (TypeError, "Actor", lambda game: game.grunts.apply("Burn", 2)),
    (TypeError, "map", lambda game: game.hero.apply("Damage", values=5)),
    (TypeError, "map", lambda game: game.world.spawn("Grunt", attributes=[5])),
    (TypeError, "speed", lambda game: game.world.spawn("Grunt", speed=3)),
    (TypeError, "function", lambda game: game.world.add_request_system(5)),
    (TypeError, "snapshot", lambda game: game.world.restore(b"")),
    (TypeError, "load", lambda game: World("game.yaml")),
    (ValueError, "threads", lambda game: World(load_sample_catalog(), threads=0)),
    (GoneError, "despawned", lambda game: game.despawned.move_to((1, 1))),
    (GoneError, "despawned", lambda game: game.despawned.press("fire")),
    (GoneError, "despawned", lambda game: game.despawned.explain("Health")),
    (GoneError, "despawned", lambda game: game.world.clone(game.despawned)),
    (
        GoneError,
        "despawned",
        lambda game: game.world.select([game.hero, game.despawned]).press("fire"),
    ),
    (
        GoneError,
        "despawned",
        lambda game: game.world.select([game.hero, game.despawned]).move_to((9, 9)),
    ),
]


def create_game():
    world, hero, despawned = create_duel()
    despawned.despawn()
    hero.now.apply("Burn")
    grunts = world.spawn_many("Grunt", 3)
    return SimpleNamespace(
        world=world, hero=hero, despawned=despawned, grunts=grunts, foreign_actor=create_duel()[1]
    )


@pytest.mark.parametrize(("error", "expected_text", "invalid_call"), INVALID_CALLS)
def test_invalid_argument_raises_and_preserves_checksum(error, expected_text, invalid_call):
    tested, control = create_game(), create_game()
    with pytest.raises(error) as raised:
        invalid_call(tested)
    assert expected_text in str(raised.value)
    for game in (tested, control):
        game.hero.apply("Damage")
        game.world.step(0.5)
    assert tested.world.checksum() == control.world.checksum()


@pytest.mark.parametrize(
    "idle_only_call", [lambda world: world.step(0), World.snapshot, World.checksum, World.validate]
)
def test_idle_only_call_during_step_raises(idle_only_call):
    world, hero, _ = create_duel()
    hero.apply("Damage")
    world.add_request_system(idle_only_call)
    with pytest.raises(RuntimeError, match="during a step"):
        world.step(0)
    assert (hero["Health"], world.frame) == (90, 1)
