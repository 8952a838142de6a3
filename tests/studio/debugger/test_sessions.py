"""The sandbox, prepared worlds and attached games, through the HTTP API."""

import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import prowess
from prowess import studio
from prowess.scenario import run_scenario


def index_by_name(rows):
    return {row["name"]: row for row in rows}


def get_health(view):
    return index_by_name(view["actor"]["attributes"])["Health"]["current"]


def start_duel(client):
    mage, imp = (
        client.call_api("sandbox/spawn", kind="Mage"),
        client.call_api("sandbox/spawn", kind="Imp"),
    )
    client.call_api("sandbox/act", actor=mage, other=imp, action={"activate": "Bolt"})
    return mage, imp


def test_inspector_explains_refusals_tags_and_modifiers(client):
    mage, imp = start_duel(client)
    client.call_api("sandbox/act", actor=mage, action={"activate": "Swing"})
    actor = client.call_api("sandbox/view", actor=mage, target=imp)["actor"]
    abilities = index_by_name(actor["abilities"])
    assert abilities["Bolt"]["refusal"] == "on cooldown for 1.98 s"
    assert abilities["Swing"]["runs"][0]["waits"] == ["montage done"]
    assert {tag["name"]: tag["granters"] for tag in actor["tags"]} == {
        "State.Busy": ["Swing, while it runs"],
        "State.Parrying": ["Slash's Parry"],
    }
    assert actor["montages"][0]["section"] == "Up"

    speed = index_by_name(client.call_api("sandbox/view", actor=imp)["actor"]["attributes"])[
        "Speed"
    ]
    assert (speed["base"], speed["current"]) == (4, 2)
    assert [(modifier["effect"], modifier["source"]) for modifier in speed["modifiers"]] == [
        ("Slow", "mage")
    ]
    client.call_api("sandbox/act", actor=imp, action={"apply": "Stun"})
    view = client.call_api("sandbox/view", actor=imp, tag="Kind")
    assert index_by_name(view["actor"]["effects"])["Slow"]["off"] == "inhibited by State.Stunned"
    assert view["listed"]["label"] == ["imp"]
    assert "imp loses 10 Health from Hurt by mage" in [line["text"] for line in view["log"]]
    assert index_by_name(view["plots"])["Speed"]["values"] == [4, 2, 2, 4]


def test_saved_scenario_passes_and_detects_asset_change(client, project):
    _, imp = start_duel(client)
    for _ in range(5):
        client.call_api("sandbox/control", do="step")
    client.call_api("sandbox/act", actor=imp, action={"move_to": [3, 4]})
    assert client.call_api("sandbox/save", name="a bolt") == {
        "file": "scenarios/a_bolt_scenario.yaml",
        "exact": True,
    }
    assert run_scenario(prowess.load(project), "a bolt").passed
    assert "already named" in client.call_api("sandbox/save", 400, name="a bolt")["error"]
    file = project / "abilities.yaml"
    file.write_text(file.read_text().replace("add: -10", "add: -11"))
    assert not run_scenario(prowess.load(project), "a bolt").passed


def test_file_change_reloads_sandbox_and_invalid_change_preserves_it(client, project, wait_until):
    client.open_page()
    _, imp = start_duel(client)
    file = project / "abilities.yaml"
    file.write_text(file.read_text().replace("add: -10", "add: -25"))
    wait_until(lambda: "-25" in client.call_api("asset?kind=effects&name=Hurt")["summary"])
    file.write_text(file.read_text().replace("attribute: Health", "attribute: Helth"))
    problem = wait_until(lambda: client.call_api("catalog")["problems"])[0]
    assert (problem["file"], problem["line"]) == ("abilities.yaml", 16)
    client.call_api("sandbox/act", actor=imp, action={"apply": "Hurt"})
    assert get_health(client.call_api("sandbox/view", actor=imp)) == 65
    client.close_page()


@pytest.mark.parametrize("wait_for_error", [False, True])
def test_watcher_survives_recreated_directory(client, project, wait_until, wait_for_error):
    def assert_edit_is_baked(amount):
        file = project / "abilities.yaml"
        file.write_text(re.sub(r"add: -\d+", f"add: {amount}", file.read_text()))
        wait_until(
            lambda: str(amount) in client.call_api("asset?kind=effects&name=Hurt")["summary"]
        )

    client.open_page()
    assert_edit_is_baked(-11)
    copy = shutil.copytree(project, project.with_name("copy"))
    shutil.rmtree(project)
    if wait_for_error:
        wait_until(lambda: client.call_api("catalog")["errors"])
    shutil.copytree(copy, project)
    assert_edit_is_baked(-12)
    assert_edit_is_baked(-13)
    assert_edit_is_baked(-14)
    client.close_page()


def test_open_project_with_bake_errors_succeeds(project, create_client):
    (project / "actors.yaml").write_text("actors: [")
    with studio.open_project(project, browser=False) as running_studio:
        client = create_client(running_studio)
        assert client.call_api("catalog")["problems"][0]["code"] == "syntax"
        assert client.call_api("sandbox/view")["population"] == 0


def test_sandbox_omits_code_calculations(project, create_client):
    (project / "code.yaml").write_text("calculations: {Luck: {code: luck}}")
    with studio.open_project(project, browser=False) as running_studio:
        client = create_client(running_studio)
        assert client.call_api("catalog")["errors"] == 0
        _, imp = start_duel(client)
        assert get_health(client.call_api("sandbox/view", actor=imp)) == 90


def test_open_world_runs_systems_until_done(project, create_client, wait_until):
    world = prowess.World(prowess.load(project))
    imp = world.spawn("Imp")
    world.add_request_system(lambda _: imp.apply("Hurt"))
    options = {"dt": 0.001, "done": lambda: imp["Health"] <= 50, "names": {"Red": imp}}
    with studio.open_world(world, browser=False, **options) as running_studio:
        client = create_client(running_studio)
        assert client.call_api("game/view", actor=str(imp.id))["listed"]["label"] == ["Red"]
        client.call_api("game/control", do="play")
        wait_until(lambda: not client.call_api("game/view", actor=str(imp.id))["playing"])
        log = client.call_api("game/view", actor=str(imp.id))["log"]
        assert log[-1]["text"] == "Red loses 10 Health from Hurt"
        assert get_health(client.call_api("game/view", actor=str(imp.id))) == 50
        client.call_api("game/control", do="scrub", frame=2)
        assert get_health(client.call_api("game/view", actor=str(imp.id))) == 80
        client.call_api("game/control", do="step")
        assert get_health(client.call_api("game/view", actor=str(imp.id))) == 70
    assert (world.frame, imp["Health"]) == (5, 50)


@contextmanager
def run_game_thread(world, send_requests=lambda: None):
    stop = threading.Event()

    def run_loop():
        while not stop.is_set():
            send_requests()
            world.step(1 / 64)
            time.sleep(0.002)

    thread = threading.Thread(target=run_loop, daemon=True)
    thread.start()
    yield
    stop.set()
    thread.join(30)
    assert not thread.is_alive()


def create_battle(catalog, world_type, count):
    world = world_type(catalog)
    mages, imps = world.spawn_many("Mage", count), world.spawn_many("Imp", count)

    def send_requests():
        mages.activate("Bolt", target=imps)
        mages[0].activate("Swing")

    return world, imps[0], send_requests


@pytest.mark.parametrize(
    ("world_type", "count"), [("World", 2), ("World", 3000), ("ScriptedWorld", 2)]
)
def test_attach_pause_and_scrub_preserve_checksum(
    project, create_client, wait_until, world_type, count
):
    catalog, world_type = prowess.load(project), getattr(prowess, world_type)
    world, imp, send_requests = create_battle(catalog, world_type, count)
    with (
        studio.attach(world, browser=False) as running_studio,
        run_game_thread(world, send_requests),
    ):
        client = create_client(running_studio)
        client.open_page()
        selection = {"actor": str(imp.id)}
        wait_until(lambda: client.call_api("game/view", **selection)["profile"])
        client.call_api("game/control", do="pause")
        paused_frame = client.call_api("game/view", **selection)["frame"]
        client.call_api("game/control", do="step")
        wait_until(lambda: client.call_api("game/view", **selection)["frame"] == paused_frame + 1)
        client.call_api("game/control", do="back")
        view = client.call_api("game/view", **selection)
        assert (view["frame"], view["error_message"], world.frame) == (
            paused_frame,
            None,
            paused_frame + 1,
        )
        assert view["actor"]["label"] == f"Imp #{count + 1}"
        client.close_page()
        wait_until(lambda: world.frame > paused_frame + 3)
        assert world.profile is None
        assert not world._systems.result_systems

    reference_world, _, send_reference_requests = create_battle(catalog, world_type, count)
    while reference_world.frame < world.frame:
        send_reference_requests()
        reference_world.step(1 / 64)
    assert reference_world.checksum() == world.checksum()


def test_scrub_in_scripted_world_preserves_waiting_code(project, create_client):
    world = prowess.ScriptedWorld(prowess.load(project))

    @world.ability("Bolt")
    async def bolt(run):
        await run.delay(5)

    mage = world.spawn("Mage")
    mage.activate("Bolt", target=mage)
    with studio.open_world(world, browser=False) as running_studio:
        client = create_client(running_studio)
        for command in ("step", "step", "back"):
            client.call_api("game/control", do=command)
        abilities = index_by_name(
            client.call_api("game/view", actor=str(mage.id))["actor"]["abilities"]
        )
        assert abilities["Bolt"]["runs"][0]["waits"] == ["its code", "a commit"]
    assert len(world.runs) == 1


def test_poll_processes_requests_without_step(project, create_client):
    world = prowess.World(prowess.load(prowess.load(project).project))
    world.spawn("Imp")
    with studio.attach(world, browser=False) as running_studio:
        client, responses = create_client(running_studio), []
        thread = threading.Thread(target=lambda: responses.append(client.call_api("game/view")))
        thread.start()
        while thread.is_alive():
            running_studio.poll()
            thread.join(0.01)
        assert responses[0]["population"] == 1
        assert "built in Python" in client.call_api("edit/open", 400, kind="effects")["error"]


def test_scrubbed_frame_evicted_from_history_shows_nearest(project, create_client, monkeypatch):
    monkeypatch.setattr("prowess.studio.debugger.history.MAX_FRAMES", 3)
    monkeypatch.setattr("prowess.studio.debugger.drivers.SNAPSHOT_TIME_FRACTION", 1e9)
    world = prowess.World(prowess.load(project))
    with studio.attach(world, browser=False) as running_studio, ThreadPoolExecutor() as pool:
        client = create_client(running_studio)
        client.open_page()
        for _ in range(5):
            world.step(1)
        scrubbing = pool.submit(client.call_api, "game/control", do="scrub", frame=0)
        while not scrubbing.done():
            running_studio.poll()
            time.sleep(0.01)
        blocked_step = pool.submit(world.step, 1)
        try:
            view = client.call_api("game/view")
        finally:
            client.close_page()
        blocked_step.result()
    assert (view["frame"], view["last_frame"]) == (4, 6)


def test_external_include_is_watched_and_not_written(project, create_client, wait_until):
    level = project.parent / "level.yaml"
    level.write_text("include: [game/actors.yaml, game/abilities.yaml]")
    with studio.open_project(level, browser=False) as running_studio:
        client = create_client(running_studio)
        client.open_page()
        assert (
            "the one file"
            in client.call_api("edit/write", 400, operation="delete", kind="actors", name="Imp")[
                "error"
            ]
        )
        time.sleep(0.5)  # Wait out the watcher's first iteration, which checks every file.
        file = project / "abilities.yaml"
        file.write_text(file.read_text().replace("add: -10", "add: -25"))
        wait_until(lambda: "-25" in client.call_api("asset?kind=effects&name=Hurt")["summary"])
        client.close_page()


def test_view_with_obstacles_sends_them_once_per_change(project, create_client):
    world = prowess.World(prowess.load(project))
    world.obstacles.add_segment((0, 1), (2, 3))
    options = {"step": lambda: world.obstacles.add_circle((5, 6), 2, blocks="sight")}
    with studio.open_world(world, browser=False, **options) as running_studio:
        client = create_client(running_studio)
        view = client.call_api("game/view")
        assert view["obstacles"] == [[0, 1, 2, 3, 0, 1]]
        assert "obstacles" not in client.call_api("game/view", obstacle_key=view["obstacle_key"])
        client.call_api("game/control", do="step")
        view = client.call_api("game/view", obstacle_key=view["obstacle_key"])
        assert view["obstacles"][1] == [5, 6, 5, 6, 2, 0]
