"""The Panda3D example, with the software renderer and no window."""

import importlib
import sys
from types import SimpleNamespace

import pytest
from panda3d.core import PNMImage, load_prc_file_data, unload_prc_file

from prowess.assets.importers import read_gltf_clip
from tests.support.paths import REPOSITORY_ROOT

ARENA = REPOSITORY_ROOT / "examples" / "arena3d"


@pytest.fixture(scope="module")
def modules():
    """Import the example's top-level modules, whose names other examples use too."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.syspath_prepend(ARENA)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        names = ["modelling", *(path.stem for path in ARENA.glob("*.py"))]
        imported = {name: importlib.import_module(name) for name in names}
        for name in [name for name in sys.modules if name.partition(".")[0] in names]:
            del sys.modules[name]
    return SimpleNamespace(**imported)


@pytest.fixture(scope="module")
def shared_app(modules):
    main = modules.main
    page = load_prc_file_data("", main.CONFIGURATION + main.HEADLESS_CONFIGURATION)
    app = main.App(modules.game.Game(), use_autopilot=False)
    yield app
    app.destroy()
    unload_prc_file(page)


@pytest.fixture
def app(shared_app):
    shared_app.use_autopilot = False
    shared_app.messenger.send("r")
    return shared_app


def play(app, seconds, *keys):
    for key in keys:
        app.messenger.send(f"raw-{key}")
    for _ in range(round(seconds * 12)):
        app.run_frame(1 / 12)
    for key in keys:
        app.messenger.send(f"raw-{key}-up")


def test_autopilot_wins_and_leaves_only_knight_in_scene(app):
    app.use_autopilot = True
    while not app.game.get_result() and app.game.world.time < 150:
        play(app, 1)
    assert app.hud.title.text == "Victory"
    assert app.render.find_all_matches("**/+Character").get_num_paths() == 1


def test_idle_knight_falls_and_restart_clears_enemies(app):
    while not app.game.get_result() and app.game.world.time < 60:
        play(app, 1)
    assert app.hud.title.text == "Defeat" and app.game.knight.montage().name == "Fall"
    app.messenger.send("r")
    play(app, 0.1)
    assert app.game.knight["Health"] == 100 and len(app.view.characters) == 1


def test_tapped_keys_leap_by_imported_root_motion(app):
    play(app, 0, "d", "l")
    play(app, 1 / 3)
    node = app.view.characters.get_object(app.game.knight)
    assert node.get_z() > 2
    play(app, 0.75)
    assert tuple(node.get_pos()) == pytest.approx((5, 0, 0), abs=0.11)


def test_drake_is_hit_by_shards_but_not_by_sword(app):
    drake = app.game.world.spawn("Drake", (0, 2.6, 2.5), attributes={"Speed": 0})
    play(app, 0.9, "j")
    play(app, 0.1)
    assert drake["Health"] == 24
    drake.position = (0, 2.6, 9)
    play(app, 1, "k")
    assert not drake.alive and app.view.effects.particles


def test_rendered_frame_shows_blue_cape_at_centre(app):
    play(app, 0.5)
    app.graphics_engine.render_frame()
    app.graphics_engine.render_frame()
    image = PNMImage()
    app.win.get_screenshot(image)
    red, _, blue = image.get_xel(640, 335)
    assert blue > 0.4 and red < blue / 2


def test_make_models_reproduces_committed_root_motion(modules, tmp_path):
    modules.make_models.write_models(tmp_path)
    committed = sorted(path.name for path in (ARENA / "models").iterdir())
    assert sorted(path.name for path in tmp_path.iterdir()) == committed
    for file, clip in [("knight.glb", "Leap"), ("knight.glb", "Roll"), ("golem.glb", "Smash")]:
        new, old = (
            read_gltf_clip(directory / file, clip, root="root", root_motion=True)
            for directory in (tmp_path, ARENA / "models")
        )
        assert new.root_motion == old.root_motion
