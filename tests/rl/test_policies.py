"""Trained policies as opponents, as teams in the lab, and on the actors of a game."""

import pickle

import numpy as np
import pytest

import prowess
from prowess.rl import AttachedPolicy, FightEnv, VectorFightEnv
from prowess.sim import Fights, Lab
from tests.support.paths import REPOSITORY_ROOT

MIRROR = {"Red": "Rogue", "Blue": "Rogue"}


@pytest.fixture(scope="module")
def arena():
    return prowess.load(REPOSITORY_ROOT / "examples" / "arena")


@pytest.fixture(scope="module")
def smax():
    return prowess.load(REPOSITORY_ROOT / "examples" / "smax")


def choose_last_valid(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def choose_wait(observations, masks):
    return np.zeros(len(masks), int)


def advance_and_attack(observations, masks):
    return np.where(masks[:, 5:].any(axis=1), 5 + masks[:, 5:].argmax(axis=1), 1)


def test_frozen_opponent_matches_self_play(arena):
    options = {"frames": 10, "lineup": MIRROR}
    both = VectorFightEnv(arena, "Duel", 8, controlled=["Red", "Blue"], **options)
    policy = pickle.loads(pickle.dumps(both.create_policy(choose_last_valid)))
    envs = VectorFightEnv(arena, "Duel", 4, policies={"Blue": policy}, **options)
    (_, info), rng = both.reset(seed=0), np.random.default_rng(0)
    envs.reset(seed=0)
    for _ in range(150):
        actions = choose_last_valid(None, info["action_mask"])
        actions[::2] = rng.integers(6, size=4)
        observations, rewards, _, _, info = both.step(actions)
        step = envs.step(actions[::2])
        assert np.array_equal(step[0], observations[::2]) and np.array_equal(step[1], rewards[::2])


def test_lab_runs_policy_as_team(arena):
    env = FightEnv(arena, "Duel", lineup=MIRROR, frames=10)

    def measure_win_rate(function):
        policies = {"Red": env.create_policy(function)}
        return Lab(arena, "Duel", fights=60, lineup=MIRROR, policies=policies).run().win_rate("Red")

    def choose_first_attack(observations, masks):
        return np.where(masks[:, 2:].any(axis=1), 2 + masks[:, 2:].argmax(axis=1), 0)

    assert measure_win_rate(choose_wait).value == 0 < measure_win_rate(choose_first_attack).value


def test_mismatched_policy_raises(arena):
    policy = FightEnv(arena, "Duel", frames=10).create_policy(choose_wait)
    with pytest.raises(ValueError, match="frames=10"):
        FightEnv(arena, "Duel", frames=5, policies={"Blue": policy})
    with pytest.raises(ValueError, match="features"):
        FightEnv(arena, "Skirmish", policies={"Blue": policy})
    with pytest.raises(ValueError, match="one controller"):
        FightEnv(arena, "Duel", policies={"Red": policy})


def spawn_seats(world, fights):
    return {
        seat.name: world.spawn(seat.kind, actor.position, team=actor.team)
        for seat in fights.seats
        for actor in fights.fighters(seat.name)[:1]
    }


def test_attached_policy_gets_observations_of_environment(smax):
    envs = VectorFightEnv(smax, "3m", 6, controlled=["Allies", "Enemies"])
    history = []

    def record_and_walk(observations, masks):
        history.append((observations, masks))
        return np.where(masks[:, 5:].any(axis=1), 4, [1, 1, 1, 3, 3, 3])

    observations, info = envs.reset(seed=3)
    world = prowess.World(smax)
    AttachedPolicy(world, envs.create_policy(record_and_walk), spawn_seats(world, envs.fights))
    for _ in range(6):
        observations, *_, info = envs.step(record_and_walk(observations, info["action_mask"]))
        history.pop()
        for _ in range(8):
            world.step(1 / 16)
        assert history[-1][0] == pytest.approx(observations, abs=1e-6)
        assert np.array_equal(history[-1][1], info["action_mask"])
    assert len(history) == 7 and info["action_mask"][:, 5:].any()


def test_attached_policies_replace_priority_lists_until_detached(arena):
    world, env = prowess.World(arena), FightEnv(arena, "Duel", lineup=MIRROR, frames=5)
    zones = np.arange(3)
    red = world.spawn_many("Rogue", 3, position=(0, -5), team=1, zone=zones)
    blue = world.spawn_many("Rogue", 3, position=(0, 5), team=2, zone=zones)
    seats = {"Red.Rogue": red, "Blue.Rogue": blue}
    AttachedPolicy(world, env.create_policy(choose_last_valid), seats)
    idle = AttachedPolicy(world, env.create_policy(choose_wait), seats, controlled="Blue.Rogue")
    full_health, snapshot = red["Health"].copy(), world.snapshot()
    for _ in range(2):
        world.restore(snapshot)
        for _ in range(100):
            world.step(0.05)
        assert (red["Health"] == full_health).all() and (blue["Health"] < full_health).all()
    world.validate()
    idle.detach()
    for _ in range(100):
        world.step(0.05)
    assert (red["Health"] < full_health).all()


def test_attached_policy_in_recorded_world_raises(arena, tmp_path):
    world, env = prowess.World(arena), FightEnv(arena, "Duel", lineup=MIRROR, frames=5)
    seats = spawn_seats(world, env.fights)
    AttachedPolicy(world, env.create_policy(choose_last_valid), seats)
    with pytest.raises(ValueError, match="recorded"), world.record(tmp_path / "game.replay"):
        world.step(0.05)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("3m", (75, 8, 72)),
        ("2s3z", (127, 10, 120)),
        ("5m_vs_6m", (140, 11, 132)),
        ("10m_vs_11m", (270, 16, 252)),
        ("27m_vs_30m", (738, 35, 684)),
    ],
)
def test_smax_spaces_have_sizes_of_jaxmarl(smax, name, sizes):
    env = FightEnv(smax, name)
    assert (*env.observation_space.shape, env.action_space.n, *env.state_space.shape) == sizes
    assert env.actions[env.names[0]][:5] == ("north", "east", "south", "west", "wait")


@pytest.mark.parametrize(
    ("name", "win_rate", "seconds"), [("3m", 0.49, 7.0), ("2s3z", 0.469, 35.2)]
)
def test_smax_scripted_fights_are_close_to_jaxmarl(smax, name, win_rate, seconds):
    fights = Fights(smax, name, range(2000), tallies=False).run()
    assert (fights.winner == 0).mean() == pytest.approx(win_rate, abs=0.08)
    assert fights.seconds.mean() == pytest.approx(seconds, rel=0.2)


def test_smax_won_episode_returns_two(smax):
    envs = VectorFightEnv(smax, "3m", 60, autoreset_mode="SameStep")
    (_, info), returns, won_returns = envs.reset(seed=0), np.zeros(60), []
    for _ in range(40):
        _, rewards, terminated, truncated, info = envs.step(
            advance_and_attack(None, info["action_mask"])
        )
        returns += rewards
        won_returns += returns[info["outcome"] == 1].tolist()
        returns[terminated | truncated] = 0
    assert won_returns and won_returns == pytest.approx([2] * len(won_returns))
