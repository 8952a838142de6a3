"""Access control, request validation and write restrictions of the studio server."""

import json

import pytest

from prowess import studio

ABILITY_FORM = {"operation": "create", "kind": "abilities", "name": "Jab"}


def test_server_binds_loopback_with_unique_token(running_studio, project, client):
    assert client.address.hostname == "127.0.0.1"
    assert b"Prowess Studio" in client.send_request("").body
    with studio.open_project(project, browser=False) as other:
        assert other.url.split("/")[3] != running_studio.url.split("/")[3]


@pytest.mark.parametrize("path", ["/", "/api/catalog", "/wrong/api/catalog", "/%C3%A9/", "/js/"])
def test_request_without_token_returns_403(client, path):
    response = client.send_request(path)
    assert response.status == 403
    assert client.address.path.encode() not in response.body


@pytest.mark.parametrize(
    "headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}]
)
def test_request_from_foreign_host_or_origin_returns_403(client, project, headers):
    before = (project / "abilities.yaml").read_bytes()
    body = json.dumps(ABILITY_FORM)
    assert client.send_request("api/catalog", headers=headers).status == 403
    assert client.send_request("api/edit/write", body, headers).status == 403
    assert (project / "abilities.yaml").read_bytes() == before
    same_origin = {"Origin": f"http://{client.address.netloc}"}
    assert client.send_request("api/edit/write", body, same_origin).status == 200


def test_post_with_non_json_or_oversized_body_is_rejected(client):
    assert (
        client.send_request("api/sandbox/view", "{}", {"Content-Type": "text/plain"}).status == 415
    )
    assert client.send_request("api/sandbox/view", "", {"Content-Length": str(2**21)}).status == 413


def test_static_files_set_csp_and_reject_path_traversal(client):
    assert "default-src 'self'" in client.send_request("").headers["content-security-policy"]
    assert client.send_request("../__init__.py").status == 404
    assert client.send_request("%2e%2e/__init__.py").status == 404


@pytest.mark.parametrize("file", ["../out.yaml", "link/out.yaml", ".git/x.yaml", "run.py", "{tmp}"])
def test_write_outside_project_assets_is_rejected(client, project, tmp_path, file):
    (tmp_path / "elsewhere").mkdir()
    (project / "link").symlink_to(tmp_path / "elsewhere")
    file = file.format(tmp=tmp_path / "out.yaml")
    before = set(tmp_path.rglob("*"))
    response = client.call_api("edit/write", 400, **ABILITY_FORM, file=file)
    assert (
        "outside the project" in response["error"] or "not be read as an asset" in response["error"]
    )
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("path", "body", "expected_message"),
    [
        ("sandbox/view", "{", "not valid JSON"),
        ("sandbox/view", '{"actor": "x"}', "actor"),
        ("sandbox/control", '{"speed": 0}', "speed"),
        ("sandbox/spawn", '{"kind": "Mag"}', "Did you mean 'Mage'"),
        ("sandbox/spawn", '{"kind": "Mage", "count": 1000000}', "count"),
        ("sandbox/act", '{"actor": "9999999999999999999", "action": {}}', "gone"),
        ("sandbox/open", '{"name": "none"}', "No scenario"),
        ("sandbox/save", '{"name": "x"}', "nothing to save"),
        ("game/view", "{}", "no such world"),
        ("edit/preview", json.dumps(ABILITY_FORM | {"name": "Bolt"}), "taken"),
        ("edit/open", '{"kind": "effect"}', "Did you mean 'effects'"),
        ("edit/revert", '{"direction": "undo"}', "nothing to undo"),
        ("table", '{"kind": "actors", "level": 0}', "The value of level must be at least 1."),
        ("lab/open", '{"seed": 1}', "Run the lab first"),
    ],
)
def test_invalid_request_returns_400_with_cause(client, path, body, expected_message):
    response = client.send_request(f"api/{path}", body)
    assert response.status == 400
    assert expected_message in json.loads(response.body)["error"]
