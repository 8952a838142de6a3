"""Action masks, movement, aiming, sight, formulas and the layout of observations."""

import numpy as np
import pytest

import prowess
from prowess.rl import FightEnv, ParallelFightEnv, VectorFightEnv
from prowess.sim import Fights
from prowess.world import Agents
from tests.support.paths import REPOSITORY_ROOT

CUT = {"affects": "enemies", "effects": "Cut"}
PROJECT = {
    "attribute_sets": {"Vitals": {"Health": {"base": 100, "min": 0}, "Mana": 0, "Sight": 6}},
    "effects": {
        "Cut": {"modifiers": {"attribute": "Health", "add": -1}},
        "Regen": {
            "duration": "infinite",
            "period": 1,
            "modifiers": {"attribute": "Mana", "add": 1},
        },
    },
    "abilities": {
        "Hit": {"cooldown": 0.25, "delivery": CUT},
        "Spend": {"cost": {"Mana": 1}, "delivery": CUT},
        "Cast": {
            "commit": "explicit",
            "waits": {"delay": 0.25, "do": ["commit", "end"]},
            "delivery": CUT,
        },
        "Blast": {
            "cooldown": 9,
            "delivery": CUT | {"shape": "area", "center": "target", "range": 20, "radius": 1},
        },
    },
    "actors": {
        "Hero": {"abilities": ["Hit", "Spend", "Cast", "Blast"], "effects": ["Regen"]},
        "Walker": {"abilities": ["Hit"], "movement": {"speed": 2}},
        "Dummy": {},
    },
}


def load_project(allies="Hero", enemies="Dummy", **encounter):
    defaults = {
        "dt": 0.1,
        "time_limit": 10,
        "tactics": {"Hero": {"move": {"speed": 2, "range": 99}}},
    }
    teams = {"A": allies, "B": enemies}
    return prowess.load(PROJECT | {"encounters": {"Test": defaults | {"teams": teams} | encounter}})


def create_fighters(kind, *positions):
    return [
        {"actor": kind, "name": f"{kind}{index}", "position": list(position)}
        for index, position in enumerate(positions)
    ]


def start_env(catalog, **options):
    env = FightEnv(catalog, **options)
    return env, env.reset(seed=0)[0], env.actions[env.names[0]].index


def decode_features(env, observation):
    return dict(zip(env.features[env.names[0]], observation.tolist(), strict=True))


@pytest.mark.parametrize("frames", [1, 8, 10])
def test_agent_copying_priority_list_matches_its_fights(frames):
    arena, lineup = (
        prowess.load(REPOSITORY_ROOT / "examples/arena"),
        {"Red": "Rogue", "Blue": "Rogue"},
    )
    agents = Agents(arena, "Duel", 100, controlled="Red", lineup=lineup, frames=frames)
    agents.fights.reset(slice(None), range(100))
    health_column = agents.features["Red.Rogue"].index("self[Health]")
    observations, masks, _ = agents.observe()
    while agents.fights.live:
        masks[..., 0] = 0
        masks[..., 1] &= observations[..., health_column] < 0.45  # the condition of Evade
        observations, masks, *_ = agents.step(masks.argmax(axis=-1))
    expected = Fights(arena, "Duel", range(100), lineup=lineup).run()
    assert (agents.fights.winner == expected.winner).mean() >= 0.95


@pytest.mark.parametrize("frames", [1, 3])
@pytest.mark.parametrize("ability", ["Hit", "Spend", "Cast"])
def test_mask_predicts_whether_held_action_activates(ability, frames):
    env, _, get_action = start_env(load_project(), frames=frames)
    tallied = Agents(load_project(), controlled="A", frames=frames, fight_options={"tallies": True})
    predictions, cast_counts = [], [0.0]
    for _ in range(30):
        predictions.append(bool(env.action_masks()[get_action(ability)]))
        env.step(get_action(ability))
        tallied.step([get_action(ability)])
        tallies = tallied.fights.tallies
        is_cast = [column.measure == "casts" for column in tallies.columns]
        cast_counts.append(tallies.totals[is_cast].sum())
    assert predictions == (np.diff(cast_counts) > 0).tolist()
    assert any(predictions)


@pytest.mark.parametrize("ability", ["Hit", "Cast"])
def test_held_action_repeats_at_rate_of_priority_list(ability):
    env, _, get_action = start_env(load_project(), frames=100)
    env.step(get_action(ability))
    scripted = Fights(load_project({"actor": "Hero", "priorities": {"ability": ability}})).run()
    assert env.fights.fighters(1)[0]["Health"] == scripted.fighters(1)[0]["Health"] < 62


def test_observing_with_forecasts_does_not_change_world():
    agents = Agents(prowess.load(REPOSITORY_ROOT / "examples/arena"), "Skirmish", 6, frames=25)
    rng, world = np.random.default_rng(0), agents.fights.world
    for _ in range(10):
        checksum, masks = world.checksum(), agents.observe().masks
        assert world.checksum() == checksum
        world.validate()
        agents.step(((1 + rng.random(masks.shape)) * masks).argmax(axis=-1))


@pytest.mark.parametrize("kind", ["Hero", "Walker"])
def test_compass_action_moves_for_one_step(kind):
    catalog = load_project(create_fighters(kind, (0, 0)))
    env, _, get_action = start_env(catalog, movement="compass", frames=5)
    for action in ("east", "wait", "south", "south"):
        env.step(get_action(action))
    assert np.array(env.fights.fighters(0)[0].position)[[0, -1]] == pytest.approx([1, -2])


def test_continuous_action_moves_and_aims_at_point():
    catalog = load_project(
        create_fighters("Hero", (0, 0)), create_fighters("Dummy", (0, 3), (5, 0))
    )
    env, _, get_action = start_env(catalog, movement="continuous", aim=10, frames=5)
    action = np.zeros(env.action_space.shape, np.float32)
    action[:4] = -1, 1, 0.5, 0
    action[4 + get_action("Blast at point")] = 1
    env.step(action)
    assert [env.fights.fighters(seat)[0]["Health"] for seat in (1, 2)] == [100, 99]
    assert env.fights.fighters(0)[0].position[0] == pytest.approx(-(0.5**0.5))
    with pytest.raises(ValueError, match="finite"):
        env.step(action * np.nan)


def test_chosen_foe_outlasts_retargeting():
    catalog = load_project(
        create_fighters("Hero", (0, 0)), create_fighters("Dummy", (0, 3), (0, 9))
    )
    env, _, get_action = start_env(catalog, foe="chosen", frames=15)
    observation, *_ = env.step(get_action("target B.Dummy1"))
    assert decode_features(env, observation)["foe.z"] == pytest.approx(0.9)
    env.step(get_action("Hit on foe"))
    assert env.fights.fighters(1)[0]["Health"] == 100 > env.fights.fighters(2)[0]["Health"]


def test_sight_and_obstacles_hide_fighters_except_from_state():
    enemies = create_fighters("Dummy", (0, 5), (0, 7), (3, 0))
    catalog = load_project(
        create_fighters("Hero", (0, 0)), enemies, obstacles=[{"segment": [[2, -1], [2, 1]]}]
    )
    env, observation, get_action = start_env(catalog, sight="source.Sight")
    features, names = decode_features(env, observation), [f"B.Dummy{index}" for index in range(3)]
    assert [features[f"{name}.standing"] for name in names] == [1, 0, 0]
    assert features["foe.standing"] == 0  # the nearest is behind the wall
    assert [env.action_masks()[get_action(f"Hit on {name}")] for name in names] == [1, 0, 0]
    env.step(get_action("Hit on B.Dummy1"))
    state = dict(zip(env.state_features, env.state(), strict=True))
    assert [state[f"{name}[Health]"] for name in names] == [1, 1, 1]


def test_others_limit_observes_and_targets_nearest():
    enemies = create_fighters("Dummy", (0, 9), (0, 4), (0, 8), (0, 2), (0, 6))
    env, observation, get_action = start_env(
        load_project(create_fighters("Hero", (0, 0)), enemies), others=3
    )
    features = decode_features(env, observation)
    assert [features[f"enemy {rank}.z"] for rank in (1, 2, 3)] == pytest.approx([0.2, 0.4, 0.6])
    env.step(get_action("Hit on enemy 2"))
    assert env.fights.fighters("B.Dummy1")[0]["Health"] == 99


def test_self_play_on_uneven_teams_aligns_columns():
    catalog = load_project({"actor": "Hero", "count": 2}, {"actor": "Hero", "count": 3})
    envs = VectorFightEnv(catalog, num_envs=5, controlled=["A", "B"])
    observations, info = envs.reset(seed=0)
    small, large = envs.features["A.Hero 1"], envs.features["B.Hero 1"]
    assert small.index("B.Hero 1.x") == large.index("A.Hero 1.x")
    assert small.index("cooldown(Hit)") == large.index("cooldown(Hit)")
    assert observations[2, large.index("enemy 3.standing")] == 0
    column = envs.actions["A.Hero 1"].index("Hit on B.Hero 3")
    assert envs.actions["B.Hero 1"][column] == "Hit on enemy 3"
    assert info["action_mask"][:, column].tolist() == [1, 1, 0, 0, 0]


def test_formula_options_define_observations_and_rewards():
    env, _, get_action = start_env(
        load_project(),
        frames=10,
        observe={
            "own": {"mana": "source.Mana", "lead": "source.Health - target.Health"},
            "others": {"gap": "distance", "hero": "is_kind(Hero)", "z": "offset_z"},
        },
        reward={"own": "10 * source.Mana", "enemies": "-source.Health", "win": 5},
    )
    observation, reward, *_ = env.step(get_action("Hit"))
    expected = {"foe.gap": 10, "foe.hero": 0, "foe.z": 1, "self.mana": 1, "self.lead": 4}
    assert decode_features(env, observation) == pytest.approx(expected)
    assert reward == 14


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"movment": True}, TypeError, "movement"),
        ({"movement": "north"}, ValueError, "compass"),
        ({"sight": -1}, ValueError, "sight"),
        ({"sight": "source.Sigth"}, prowess.BakeError, "Sight"),
        ({"observe": {"own": {"x": "offset_x"}}}, prowess.BakeError, "position_x"),
        ({"observe": {}}, prowess.BakeError, "no feature"),
        ({"reward": {"own": "random()"}}, prowess.BakeError, "random"),
        ({"render_mode": "human"}, ValueError, "rgb_array"),
    ],
)
def test_invalid_option_raises(options, error, message):
    with pytest.raises(error, match=message):
        ParallelFightEnv(load_project(), **options)
