"""Fixtures: a small project on disk, a studio that serves it, and an HTTP client."""

import http.client
import json
import time
from urllib.parse import urlsplit

import pytest

from prowess import studio

FILES = {
    "actors.yaml": """\
attribute_sets:
  Vitals:
    Health: {base: 100, min: 0, max: 100}
    Mana: {base: 50, min: 0}
    Speed: 4
actors:
  Mage:  # the player
    team: 1
    abilities: {Bolt: 2, Swing: 1}
  Imp: {team: 2, tags: [Kind.Demon]}
""",
    "abilities.yaml": """\
# Spells, in the order that they are learnt.
abilities:
  Bolt:
    cost: {Mana: {levels: [10, 20, 30]}}  # keep this cheap
    cooldown: 2
    blocked_by: State.Stunned
    delivery: {shape: target, effects: [Hurt, Slow]}

  Swing:
    montages: Slash
    owned_tags: State.Busy
    waits: {montage_done: true, do: end}

# Effects come last.
effects:
  Hurt: {modifiers: {attribute: Health, add: -10}}
  Slow:
    duration: 3
    modifiers: {attribute: Speed, compound: 0.5}
    grant_tags: State.Slowed
    inhibited_by: State.Stunned
  Stun: {duration: 1, grant_tags: State.Stunned}
montages:
  Slash:
    clips: [{name: Arc, length: 2}]
    sections: [{name: Up, at: 0, next: Down}, {name: Down, at: 1}]
    notifies: [{name: Hit, at: 0.5}]
    notify_states: [{name: Parry, from: 0, to: 1, grant_tags: State.Parrying}]
""",
    "scenarios.yaml": """\
scenarios:
  - name: wrong expectation
    spawn: {mage: Mage, imp: {actor: Imp, position: [0, 5]}}
    timeline:
      - at: 0
        do: {actor: mage, activate: Bolt, target: imp}
        expect: {imp: {attributes: {Health: 90}}}
      - at: 0.5
        expect: {imp: {attributes: {Health: 80}}}
""",
}


class StudioClient:
    """Send the same HTTP requests as the studio's page."""

    def __init__(self, running_studio):
        self.address = urlsplit(running_studio.url)
        self._presence = None

    def send_request(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=120)
        headers = {"Content-Type": "application/json"} | (headers or {})
        path = path if path.startswith("/") else self.address.path + path
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def call_api(self, path, status=200, /, **body):
        is_read = path.startswith(("catalog", "asset", "schema"))
        response = self.send_request(f"api/{path}", None if is_read else json.dumps(body))
        assert response.status == status, response.body
        return json.loads(response.body)

    def open_page(self):
        self._presence = http.client.HTTPConnection(self.address.netloc, timeout=30)
        self._presence.request("GET", self.address.path + "api/presence")
        self._stream = self._presence.getresponse()
        self._stream.readline()

    def close_page(self):
        self._stream.close()
        self._presence.close()


@pytest.fixture
def project(tmp_path):
    directory = tmp_path / "game"
    directory.mkdir()
    for name, text in FILES.items():
        (directory / name).write_text(text)
    return directory


@pytest.fixture
def running_studio(project):
    with studio.open_project(project, browser=False) as started_studio:
        yield started_studio


@pytest.fixture
def create_client():
    return StudioClient


@pytest.fixture
def client(running_studio):
    return StudioClient(running_studio)


@pytest.fixture
def wait_until():
    def poll_condition(condition):
        deadline = time.monotonic() + 30
        while not (result := condition()):
            assert time.monotonic() < deadline, "The condition was still false after 30 s."
            time.sleep(0.02)
        return result

    return poll_condition
