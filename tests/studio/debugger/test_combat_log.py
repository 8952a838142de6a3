"""The combat log, search and history, through the HTTP API."""

import threading

import pytest

import prowess
from prowess import studio

PROCS = """\
actors:
  Knight: {team: 1, abilities: [Cleave, Dart, Wide, Call], effects: [Spark]}
abilities:
  Cleave: {delivery: {shape: area, radius: 3, effects: [Cut, Bleed]}}
  Dart: {delivery: {shape: projectile, speed: 50, range: 2, effects: [Cut]}}
  Wide:
    delivery:
      {shape: projectile, speed: 30, range: 2, radius: 0.1, count: 3, spread: 180, effects: [Zap]}
  Call: {on_activate: {spawn: Imp}}
effects:
  Cut: {tags: Damage, modifiers: {attribute: Health, add: -5}}
  Zap: {modifiers: {attribute: Health, add: -1}}
  Bleed: {duration: 0.05, stacking: {limit: 3}}
  Spark: {duration: infinite, reactions: {dealt: Damage, do: {effect: Zap, to: target}}}
"""


@pytest.fixture
def project(project):
    (project / "procs.yaml").write_text(PROCS)
    return project


def spawn_pair(client, distance, team=2):
    knight = client.call_api("sandbox/spawn", kind="Knight")
    return knight, client.call_api("sandbox/spawn", kind="Imp", position=[0, distance], team=team)


def read_log(client, step_count=0):
    for _ in range(step_count):
        client.call_api("sandbox/control", do="step")
    return ["  " * row["depth"] + row["text"] for row in client.call_api("sandbox/view")["log"]]


def test_log_shows_proc_chain_as_tree_and_effect_lifetimes(client):
    knight, _ = spawn_pair(client, 2)
    for action in [{"activate": "Cleave"}] * 2 + [{"remove": "Spark"}]:
        client.call_api("sandbox/act", actor=knight, action=action)
    log = read_log(client, 3)
    start = log.index("knight hits imp with Cleave")
    assert log[start + 1 : start + 5] == [
        "  imp loses 5 Health from Cut by knight",
        "    knight's Spark reacts to Cut",
        "      imp loses 1 Health from Zap by knight",
        "  Bleed is applied to imp by knight",
    ]
    assert "  Bleed is applied to imp again by knight (2 stacks)" in log
    assert {"Bleed expires on imp", "Spark is removed from knight"} <= set(log)


@pytest.mark.parametrize(
    ("ability", "distance", "team", "expected_line"),
    [
        ("Cleave", 5, 2, "knight's Cleave hits nobody: imp is 5 away, and it reaches 3"),
        ("Cleave", 1, 1, "knight's Cleave hits nobody: imp is an ally, and it affects enemies"),
        ("Dart", 9, 2, "A projectile of knight's Dart hits nobody: it flew its full range"),
    ],
)
def test_log_explains_delivery_without_hit(client, ability, distance, team, expected_line):
    knight, _ = spawn_pair(client, distance, team)
    client.call_api("sandbox/act", actor=knight, action={"activate": ability})
    assert expected_line in read_log(client, 3)


def test_log_reports_no_miss_for_projectile_that_hits(client):
    knight, _ = spawn_pair(client, 1.9)
    client.call_api("sandbox/act", actor=knight, action={"activate": "Wide"})
    log = read_log(client, 4)
    assert log.count("knight hits imp with Wide") == 1
    assert sum("hits nobody" in line for line in log) == 2


def test_log_and_inspector_name_cause_of_target_refusal(client, project):
    file = project / "abilities.yaml"
    file.write_text(file.read_text().replace("shape: target,", "shape: target, range: 4,"))
    client.call_api("edit/open", kind="effects")
    mage = client.call_api("sandbox/spawn", kind="Mage")
    imp = client.call_api("sandbox/spawn", kind="Imp", position=[0, 9])
    client.call_api("sandbox/act", actor=mage, other=imp, action={"activate": "Bolt"})
    view = client.call_api("sandbox/view", actor=mage, target=imp)
    cause = "the target is out of range: its distance is 9, the range 4"
    assert view["actor"]["abilities"][0]["refusal"] == cause
    assert view["log"][-1]["text"] == f"mage cannot use Bolt: {cause}"


def test_history_survives_edit_and_past_refuses_actions(client):
    _, imp = spawn_pair(client, 2)
    client.call_api("sandbox/act", actor=imp, action={"apply": "Hurt"})
    read_log(client, 2)
    client.call_api(
        "edit/write", operation="rename", kind="attributes", name="Health", new_name="Life"
    )
    read_log(client, 1)
    client.call_api("sandbox/control", do="scrub", frame=0)
    view = client.call_api("sandbox/view", actor=imp)
    assert (view["saved_frames"], view["actor"]["attributes"][0]["current"]) == ([[0, 4]], 100)
    assert (
        "past" in client.call_api("sandbox/act", 400, actor=imp, action={"apply": "Hurt"})["error"]
    )


def test_save_with_action_on_summon_needs_consent(client):
    knight = client.call_api("sandbox/spawn", kind="Knight")
    client.call_api("sandbox/act", actor=knight, action={"activate": "Call"})
    read_log(client, 1)
    summon = client.call_api("sandbox/view")["listed"]["id"][1]
    client.call_api("sandbox/act", actor=summon, action={"apply": "Hurt"})
    assert "Imp #2: apply Hurt" in client.call_api("sandbox/save", 400, name="call")["error"]
    assert client.call_api("sandbox/save", name="call", omits_summons=True)["file"]


def test_search_among_many_actors_finds_names_and_partial_tags(project, create_client):
    world = prowess.World(prowess.load(project))
    world.spawn_many("Imp", 1500)
    with studio.open_world(world, names={"Player": world.spawn("Mage")}, browser=False) as server:
        client = create_client(server)
        assert client.call_api("game/view", text="play")["listed"]["label"] == ["Player"]
        assert client.call_api("game/view", text="imp #7")["listed"]["label"] == ["Imp #7"]
        assert client.call_api("game/view", tag="demo")["matches"] == 1500


def test_reload_of_attached_game_applies_edit_only_on_request(project, create_client):
    world = prowess.World(prowess.load(project))
    imp = world.spawn("Imp")
    imp.apply("Slow")
    with studio.attach(world, browser=False) as server:
        client = create_client(server)
        client.open_page()
        client.call_api(
            "edit/write", operation="rename", kind="effects", name="Slow", new_name="Chill"
        )
        assert "Slow" in world.catalog.effects
        thread = threading.Thread(target=client.call_api, args=["game/reload"])
        thread.start()
        while thread.is_alive():
            world.step(0)
            thread.join(0.01)
        client.close_page()
    assert imp.stacks("Chill") == 1
