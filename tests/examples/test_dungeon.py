"""The dungeon crawler: played by a bot, on loopback, and in a window with real keystrokes."""

import re
import runpy
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

import prowess
from prowess import net
from prowess.presentation import AssetReloader, format_tooltip
from tests.support.dungeon_bot import DungeonBot
from tests.support.paths import REPOSITORY_ROOT
from tests.support.virtual_display import start_virtual_display

DIRECTORY = REPOSITORY_ROOT / "examples" / "dungeon"
CATALOG = prowess.load(DIRECTORY / "rules")


class Dungeon(runpy.run_path(DIRECTORY / "game.py")["Dungeon"]):
    def load_catalog(self):
        return CATALOG


class Playthrough:
    """An offline session on a simulated clock."""

    def __init__(self, game=None):
        self.session, self.now, self.notices = net.play_offline(game or Dungeon(seed=1)), 0.0, []
        self.world = self.session.world
        self.run_for_seconds(0.4)

    @property
    def hero(self):
        return self.session.actor

    def run_step(self, input):
        self.now += 0.2
        for _, cue in self.session.update(input, self.now).cues:
            if cue.cue.startswith("Cue.Notice."):
                self.notices.append(cue.cue.removeprefix("Cue.Notice."))

    def run_for_seconds(self, seconds, read_input=net.Input):
        for _ in range(round(seconds / 0.2)):
            self.run_step(read_input())

    def run_until_ending(self, read_input):
        boss = find_actor(self.world, "Lich")
        while not (boss.has("State.Dead") or self.hero.has("State.Dead")) and self.now < 600:
            self.run_step(read_input())

    def choose_upgrade(self, name):
        self.session.send("upgrade", name)
        self.run_for_seconds(0.2)


def find_actor(world, kind):
    return world.actors[world.actors.kind == kind][0]


def test_bot_dodging_attacks_wins_through_every_phase():
    play = Playthrough()
    play.run_until_ending(DungeonBot(play.session).decide)
    assert find_actor(play.world, "Lich").has("State.Dead") and not play.hero.has("State.Dead")
    assert 120 < play.now < 360
    assert [notice for notice in play.notices if not notice.startswith(("Level", "Found"))] == [
        *["Seal broken"] * 3,
        "The gate is open",
        "The dead rise",
        "The Lich is enraged",
    ]
    assert play.hero["Level"] >= 5 and play.hero.stacks("Affix.Stout") and play.hero.has("Socketed")


def test_hero_idle_in_hall_is_chased_shot_and_killed():
    play = Playthrough()
    play.hero.position, has_seen_projectile = (37.5, 25.5), False
    while not play.hero.has("State.Dead") and play.now < 60:
        play.run_for_seconds(0.2)
        has_seen_projectile |= len(play.world.projectiles) > 0
    assert play.hero.has("State.Dead") and has_seen_projectile


@pytest.mark.parametrize(
    ("start", "move", "expected_position"),
    [((37.5, 7.5), (1, 0), (42.65, 7.5)), ((37.5, 32.5), (0, 1), (37.5, 32.85))],
    ids=["wall", "gate"],
)
def test_hero_walking_into_obstacle_stops(start, move, expected_position):
    play = Playthrough()
    play.hero.position = start
    play.run_for_seconds(2, lambda: net.Input(move=move))
    assert play.hero.position[::2] == pytest.approx(expected_position, abs=1e-3)


def test_item_claimed_by_two_heroes_gives_its_rolls_to_one():
    play = Playthrough()
    world, affixes = play.world, [name for name in CATALOG.effects if name.startswith("Affix.")]
    wands = world.spawn_many("Wand", 200, (0, 0))
    assert set(wands.stacks("Affix.Stout")) == {0, *range(6, 15)}  # the row of affixes.csv
    wand = wands[0]
    expected_rolls = [wand.stacks(name) for name in affixes]
    wand.position, ally = play.hero.position, world.clone(play.hero, play.hero.position)
    ally.press("take")
    play.run_for_seconds(0.4, lambda: net.Input(buttons={"take"}))
    assert not wand.alive
    assert [play.hero.stacks(name) + ally.stacks(name) for name in affixes] == expected_rolls


def test_item_in_reach_of_two_heroes_goes_to_farther_one_who_takes_it():
    play = Playthrough()
    wand = find_actor(play.world, "Wand")
    play.world.clone(play.hero, wand.position)
    play.hero.position = np.add(wand.position, (1, 0, 0))
    play.run_for_seconds(0.4, lambda: net.Input(buttons={"take"}))
    assert not wand.alive and play.hero.stacks("Affix.Searing")


def test_upgrades_respect_points_sockets_and_names():
    play = Playthrough()
    hero = play.hero
    hero.now.set_base("TalentPoints", 1)
    for name in ("Talent.Vigor", "Talent.Vigor", "Gem.Volley", "LevelUp", "No such effect"):
        play.choose_upgrade(name)
    assert (hero["MaxHealth"], hero["Level"], hero.has("Socketed")) == (125, 1, False)

    for gem in ("Volley", "Chain", "Ignite"):
        hero.now.apply(f"Find{gem}")
    assert not hero.has("Socketed.Ignite")
    play.choose_upgrade("Gem.Chain")
    play.choose_upgrade("Gem.Ignite")
    assert [hero.stacks(f"Gem.{gem}") for gem in ("Volley", "Chain", "Ignite")] == [1, 0, 1]


def test_tooltip_with_talent_and_gem_states_damage_dealt():
    play = Playthrough()
    hero, world = play.hero, play.world
    hero.now.set_base("TalentPoints", 1)
    hero.now.set_base("Critical", 0)
    play.choose_upgrade("Talent.Pyromancy")
    hero.now.apply("FindVolley")
    damage, count, _ = re.findall(r"\d+\.?\d*", format_tooltip(hero, "Firebolt"))
    slime = world.spawn("Slime", np.add(hero.position, (1.5, 0, 0)))
    hero.now.activate("Firebolt", target=slime)
    world.step(0.2)
    assert slime["MaxHealth"] - slime["Health"] == int(damage) * int(count) == 21


def test_save_during_fight_continues_identically_in_new_session():
    play, loaded = Playthrough(), Playthrough(Dungeon(seed=2))
    play.run_for_seconds(12, DungeonBot(play.session).decide)
    loaded.session.restore_bytes(play.world.to_bytes())
    for each in play, loaded:
        each.run_for_seconds(8, DungeonBot(each.session).decide)
    assert loaded.hero["Level"] > 1 and loaded.world.checksum() == play.world.checksum()


def test_spreadsheet_edit_reloads_living_enemies(tmp_path):
    shutil.copytree(DIRECTORY / "rules", tmp_path / "rules")
    game, sheet = Dungeon(seed=1), tmp_path / "rules/enemies.csv"
    game.load_catalog = lambda: prowess.load(tmp_path / "rules")
    play = Playthrough(game)
    reloader = AssetReloader(play.world, interval=0)
    sheet.write_text(re.sub(r"Slime,\d+", "Slime,500", sheet.read_text()))
    assert reloader.update() or reloader.update()
    play.run_for_seconds(0.4)
    assert find_actor(play.world, "Slime")["Health"] == 500


def test_coop_on_loopback_shares_progress_and_revives():
    with (
        net.host(Dungeon(seed=1), plays=True) as server,
        net.join(Dungeon(), server.join_code) as client,
    ):
        now, bots = 0.0, {session: DungeonBot(session) for session in (server, client)}

        def run_until(condition, playing_session=None):
            nonlocal now
            deadline = now + 90
            while not condition():
                assert now < deadline
                now += 0.05
                for session, bot in bots.items():
                    session.update(bot.decide() if session is playing_session else net.Input(), now)
                time.sleep(0.001)

        run_until(lambda: client.ready and client.actor)
        run_until(lambda: client.actor.stacks("Talent.Pyromancy"), client)
        assert server.actor["Level"] == 2 and not server.actor.stacks("Talent.Pyromancy")
        assert format_tooltip(client.actor, "Firebolt") == format_tooltip(
            server.players[1], "Firebolt"
        )

        server.actor.now.set_base("Health", 0)
        run_until(lambda: not server.actor.has("State.Dead"), client)

        server.restore_bytes(server.game.make_world().to_bytes())
        run_until(lambda: client.ready and client.actor["Level"] == 1)
        run_until(lambda: len(client.world.actors) == len(server.world.actors))


def test_generate_art_reproduces_committed_files(tmp_path):
    subprocess.run([sys.executable, DIRECTORY / "generate_art.py", tmp_path], check=True)
    assert (tmp_path / "sprites.json").read_text() == (DIRECTORY / "art/sprites.json").read_text()
    for name in ("sprites.png", "tiles.png"):
        actual, expected = (
            np.asarray(Image.open(path / name), int) for path in (tmp_path, DIRECTORY / "art")
        )
        assert np.abs(actual - expected).max() <= 1  # `**` may round differently elsewhere


def test_window_with_real_input_loads_moves_learns_talent_and_saves(tmp_path):
    play, save_path = Playthrough(), tmp_path / "slot.prowess"
    play.hero.now.set_base("TalentPoints", 1)
    play.world.spawn("Lich", (37.5, 10)).now.set_base("Power", 0)  # so that a boss fight is drawn
    play.world.save(save_path)
    command = [sys.executable, DIRECTORY / "main.py", "--save", save_path]
    with start_virtual_display() as environment, subprocess.Popen(command, env=environment) as game:

        def send_input(text):
            subprocess.run(["xdotool", *text.split()], env=environment, check=True, timeout=120)

        def save_until(condition, text=""):
            deadline = time.monotonic() + 90
            while not condition(find_actor(prowess.World.load(save_path, CATALOG), "Hero")):
                assert game.poll() is None and time.monotonic() < deadline
                send_input(f"{text} key F5 sleep 0.3")

        try:
            send_input("search --sync --onlyvisible --name Ember windowmove 0 0 windowfocus --sync")
            send_input("mousemove 300 100 key F9 keydown d mousedown 3")
            save_until(lambda hero: hero.position[0] > 39 and hero.cooldown("Frost Nova"))
            send_input("keyup d mouseup 3 key Tab")
            save_until(lambda hero: hero.stacks("Talent.Pyromancy"), "click 1")
            assert game.poll() is None
        finally:
            game.terminate()
