"""Which actors, fields and cues a replicating client receives."""

import numpy as np
import pytest

from prowess import net
from tests.support.net.memory_network import Match
from tests.support.net.outpost_game import create_game_class


def start_match(client_count=1, **members):
    match = Match(create_game_class(**members), delay=0.03)
    return match, [match.join_clients()[0] for _ in range(client_count)]


def get_visible(match, client, actors):
    match.run_for_seconds(0.5)
    return [client.find_actor(actor.number) is not None for actor in actors]


def test_line_of_sight_hides_enemies_behind_a_wall_until_it_is_removed():
    match, (client,) = start_match(line_of_sight=True)
    world = match.server.world
    wall = world.obstacles.add_segment((5, -5), (5, 5))
    actors = [world.spawn(kind, (x, 0)) for kind, x in (("Grunt", 3), ("Grunt", 8), ("Hero", 9))]
    assert get_visible(match, client, actors) == [True, False, True]
    world.obstacles.remove(wall)
    assert get_visible(match, client, actors) == [True, True, True]
    assert len(client.world.obstacles) == 0


def test_stealth_tag_hides_enemies_only_while_they_have_it():
    match, (client,) = start_match(stealth_tag="State.Stealth")
    actors = [match.server.world.spawn(kind, (3, 0)) for kind in ("Grunt", "Hero")]
    assert get_visible(match, client, actors) == [True, True]
    for actor in actors:
        actor.add_tag("State.Stealth")
    assert get_visible(match, client, actors) == [False, True]
    actors[0].remove_tag("State.Stealth")
    assert get_visible(match, client, actors) == [True, True]


def test_is_relevant_filters_by_seat_also_after_the_viewer_despawns():
    def is_relevant(self, world, seat, viewer, actors):
        return actors["Gold"] == seat + 1

    match, clients = start_match(2, is_relevant=is_relevant)
    actors = [match.server.world.spawn("Grunt", attributes={"Gold": gold}) for gold in (1, 2)]
    match.server.players[1].despawn()
    assert get_visible(match, clients[0], actors) == [True, False]
    assert get_visible(match, clients[1], actors) == [False, True]


def test_is_relevant_set_on_the_instance_hides_actors():
    match, (client,) = start_match()
    match.server.game.is_relevant = lambda world, seat, viewer, actors: False
    assert get_visible(match, client, [match.server.world.spawn("Grunt")]) == [False]


def test_is_relevant_with_wrong_mask_length_raises():
    match, _ = start_match(is_relevant=lambda *arguments: [True, False])
    match.server.world.spawn("Grunt")
    with pytest.raises(TypeError, match="must return 1 booleans"):
        match.run_for_seconds(0.5)


def test_max_relevant_keeps_the_nearest_actors():
    match, (client,) = start_match(max_relevant=2)
    actors = [match.server.world.spawn("Grunt", (x, 0)) for x in (9, 1, 7, -2)]
    assert get_visible(match, client, actors) == [False, True, False, True]


@pytest.mark.parametrize("view_distance", [None, 3.0, 40.0])
def test_relevant_actors_after_random_moves_equal_those_of_a_full_search(view_distance):
    match, clients = start_match(3, max_relevant=10, view_distance=view_distance)
    world, rng = match.server.world, np.random.default_rng(0)
    world.spawn_many("Grunt", 150)
    actors = world.actors
    for extent in (5, 5, 200, 0.1, 30, 1e7, 10):
        actors.position = rng.normal(0, extent, (len(actors), 2)) * rng.random((len(actors), 1))
        actors.zone = rng.integers(0, 2, len(actors))
        match.run_for_seconds(0.3)
        for client in clients:
            hero = match.server.players[client.seat]
            distances = np.linalg.norm(actors.position - hero.position, axis=1)
            is_visible = (actors.zone == hero.zone) & (distances <= (view_distance or np.inf))
            expected = actors.number[is_visible][np.argsort(distances[is_visible])[:11]]
            assert sorted(client.world.actors.number) == sorted(expected)


def test_attribute_visibility_follows_team_changes():
    match, (owner, enemy, ally) = start_match(
        3, attribute_visibility={"Mana": "team", "Gold": "owner"}
    )
    hero = match.server.players[0]
    for value, name in enumerate(("Health", "Mana", "Gold"), 1):
        hero.set_base(name, value)

    def read_attributes():
        match.run_for_seconds(0.5)
        heroes = [client.players[0] for client in (owner, ally, enemy)]
        return [(hero["Health"], hero["Mana"], hero["Gold"]) for hero in heroes]

    assert read_attributes() == [(1, 2, 3), (1, 2, 0), (1, 50, 0)]
    hero.team = 2
    assert read_attributes() == [(1, 2, 3), (1, 50, 0), (1, 2, 0)]


@pytest.mark.parametrize("listed_tag", ["Secret", "Secret.Role.Traitor"])
def test_tag_visibility_hides_a_tag_and_the_parents_that_it_implies(listed_tag):
    match, (owner, enemy, ally) = start_match(
        3, tag_visibility={listed_tag: "owner", "Orders": "team"}
    )
    tags = ("Secret.Role.Traitor", "Orders.Attack", "State.Stealth")
    for tag in tags:
        match.server.players[0].add_tag(tag)
    match.run_for_seconds(0.5)
    assert [
        [client.players[0].has(tag) for tag in ("Secret", *tags)] for client in (owner, ally, enemy)
    ] == [[True, True, True, True], [False, False, True, True], [False, False, False, True]]


def test_effect_visibility_hides_the_effect_with_its_tags_and_cues():
    match, (_, enemy, ally) = start_match(3, effect_visibility={"Blessing": "team"})
    match.server.players[0].apply("Blessing")
    match.server.players[0].apply("Mark")
    match.run_for_seconds(0.5)
    for client, is_visible in ((ally, True), (enemy, False)):
        hero = client.players[0]
        effects = sorted(effect.effect for effect in hero.effects)
        assert effects == ["Blessing"] * is_visible + ["Mark"]
        assert hero.has("Buff.Blessed") == hero.has("Buff") == is_visible
        assert bool(match.shown_cues[client]) == is_visible


def test_instances_of_one_effect_over_the_limit_are_reported_and_hide_no_other(caplog):
    match, (owner, other) = start_match(2)
    match.server.players[0].apply("Blessing")
    for level in range(1, 71):
        match.server.players[0].apply("Mark", level=level)
    match.run_for_seconds(0.5)
    assert len(owner.players[0].effects) == 71
    expected = [("Blessing", 1), *(("Mark", level) for level in range(7, 71))]
    assert [(effect.effect, effect.level) for effect in other.players[0].effects] == expected
    assert caplog.text.count("over 64 instances of Mark") == 1


def test_long_effect_list_arrives_whole_within_the_byte_budget():
    match, (client,) = start_match(max_effect_instances=1000)
    boss, grunt = match.server.world.spawn_many("Grunt", 2)
    for _ in range(500):
        boss.apply("Mark")
    sizes, send = [], match.network.server.send
    match.network.server.send = lambda *values: (sizes.append(len(values[1])), send(*values))
    for frame in range(1, 181):
        boss.apply("Mark")
        grunt.set_base("Gold", frame)
        match.run_frame()
        assert frame < 60 or client.find_actor(grunt.number)["Gold"] > frame - 20
    assert sum(sizes) / 3 < 1.25 * net.Game.byte_budget
    match.run_until(lambda: len(client.find_actor(boss.number).effects) == 680, seconds=3)


def test_byte_budget_when_exceeded_updates_near_actors_first_and_starves_none():
    match, (client,) = start_match(byte_budget=6000)
    positions = np.column_stack([np.repeat([2.0, 80.0], 100), np.zeros(200)])
    actors = match.server.world.spawn_many("Grunt", 200, positions)
    match.run_until(lambda: len(client.world.actors) == 201)
    sizes, send = [], match.network.server.send
    match.network.server.send = lambda *values: (sizes.append(len(values[1])), send(*values))
    for frame in range(1, 181):
        actors.set_base("Gold", frame)
        match.run_frame()
    copies = client.world.actors[client.world.actors.team == 2]
    ages, is_near = 180 - copies["Gold"], copies.position[:, 0] < 40
    assert 2 * ages[is_near].mean() < ages[~is_near].mean()
    assert 0.5 * 6000 < sum(sizes) / 3 < 1.1 * 6000
    match.run_until(lambda: (copies["Gold"] == 180).all(), seconds=5)


def test_byte_budget_over_the_link_capacity_falls_to_it_and_starves_no_actor():
    match, (client,) = start_match(byte_budget=200_000)
    actors = match.server.world.spawn_many("Grunt", 900, np.full((900, 2), 5.0))
    sizes, send = [], match.network.server.send

    def send_three_packets(peer, data, reliable):
        sizes[-1] += len(data)
        if reliable or sizes[-1] < 3000:
            send(peer, data, reliable)

    match.network.server.send = send_three_packets
    for frame in range(1, 301):
        sizes.append(0)
        actors.set_base("Gold", frame)
        match.run_frame()
    assert sum(sizes[-60:]) < 15 * 3000 * 2 < sum(sizes[:60])
    assert len(client.world) == 901 and client.world.actors[1:]["Gold"].min() > 180


@pytest.mark.parametrize("is_silenced", [False, True])
def test_predicted_cue_is_withdrawn_only_if_the_server_rejects_the_ability(is_silenced):
    match, (client,) = start_match()
    match.run_for_seconds(0.5)
    if is_silenced:
        match.server.players[0].apply("Silence")
    match.run_frame({client: net.Input(requests=["Shout"])})
    match.run_until(lambda: match.shown_cues[client], seconds=1)
    match.run_for_seconds(1)
    assert len(match.shown_cues[client]) == (not is_silenced)
    assert len(match.withdrawn_cues.get(client, ())) == is_silenced
    assert client.actor["Mana"] == (50 if is_silenced else 49)
