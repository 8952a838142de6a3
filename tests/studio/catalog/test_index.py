"""Asset details of the catalog screen, through the HTTP API."""

from urllib.parse import urlencode

import pytest

from prowess import studio
from tests.support.paths import REPOSITORY_ROOT

EXAMPLES = REPOSITORY_ROOT / "examples"


def index_by_name(rows):
    return {row["name"]: row for row in rows}


def test_asset_details_include_description_and_references(client):
    bolt = index_by_name(client.call_api("asset?kind=actors&name=Mage")["abilities"])["Bolt"]
    assert bolt["summary"] == (
        "Hits the target with Hurt and Slow. Costs 20 Mana. Cools down for 2 s. "
        "Blocked by State.Stunned."
    )
    users = client.call_api("asset?kind=tags&name=State.Stunned")["users"]
    assert {user["name"]: user["roles"] for user in users} == {
        "Bolt": ["blocked_by"],
        "Slow": ["inhibited_by"],
        "Stun": ["grant_tags"],
    }
    detail = client.call_api("asset?kind=abilities&name=Bolt")
    assert (detail["file"], detail["line"]) == ("abilities.yaml", 3)
    assert detail["curves"] == [{"name": "cost Mana", "points": [[1, 10], [2, 20], [3, 30]]}]


@pytest.mark.parametrize("example", ["arena", "recipes"])
def test_asset_details_load_for_every_example_asset(create_client, example):
    with studio.open_project(EXAMPLES / example, browser=False) as running_studio:
        client = create_client(running_studio)
        for kind, assets in client.call_api("catalog")["assets"].items():
            for name, summary in assets:
                assert (
                    client.call_api(f"asset?{urlencode({'kind': kind, 'name': name})}")["summary"]
                    == summary
                )
