"""What learning libraries require: pickling, seeds, autoreset modes, buffers and rendering."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import parallel_api_test
from pettingzoo.test.state_test import test_parallel_env as check_parallel_state

import prowess
from prowess.rl import FightEnv, ParallelFightEnv, VectorFightEnv
from tests.support.paths import REPOSITORY_ROOT


@pytest.fixture(scope="module")
def arena():
    return prowess.load(REPOSITORY_ROOT / "examples" / "arena")


def sample_actions(rng, info):
    return ((1 + rng.random(info["action_mask"].shape)) * info["action_mask"]).argmax(axis=-1)


@pytest.mark.parametrize("env_class", [FightEnv, VectorFightEnv, ParallelFightEnv])
def test_pickled_env_repeats_seeded_episode(arena, env_class):
    env = env_class(arena, "Duel", frames=3, sight="2 * source.Speed")
    for other in (pickle.loads(pickle.dumps(env)), copy.deepcopy(env)):
        assert data_equivalence(other.reset(seed=4), env.reset(seed=4), exact=True)


def test_reset_accepts_large_and_missing_seeds(arena):
    envs = VectorFightEnv(arena, "Duel", 3)
    envs.reset(seed=[2**64 + 5, None, 5])
    seeds = envs.fights.seeds.tolist()
    assert seeds[2] == 5 and len(set(seeds)) == 3
    envs.reset(seed=2**64 + 5)
    env = FightEnv(arena, "Duel")
    env.reset(seed=2**64 + 5)
    assert envs.fights.seeds[0] == env.fights.seeds[0] == seeds[0]
    with pytest.raises(ValueError, match="seed"):
        envs.reset(seed=-1)


@pytest.mark.parametrize("max_episode_steps", [None, 9])
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_autoreset_mode_matches_sync_vector_env(arena, mode, max_episode_steps):
    options = {"project": arena, "frames": 30, "max_episode_steps": max_episode_steps}
    batch = gymnasium.make_vec("prowess/Fight-v0", 3, autoreset_mode=mode, **options)
    expected = gymnasium.make_vec(
        "prowess/Fight-v0", 3, "sync", {"autoreset_mode": mode}, **options
    )
    rng, (_, info), end_count = np.random.default_rng(0), batch.reset(seed=1), 0
    expected.reset(seed=1)
    for _ in range(50):
        actions = sample_actions(rng, info)
        (*step, info), (*expected_step, expected_info) = batch.step(actions), expected.step(actions)
        assert data_equivalence(tuple(step), tuple(expected_step), exact=True)
        assert np.array_equal(info["action_mask"], expected_info["action_mask"])
        has_ended = step[2] | step[3]
        end_count += has_ended.sum()
        if mode is AutoresetMode.SAME_STEP and has_ended.any():
            final, expected_final = (
                np.stack(it["final_obs"][has_ended]) for it in (info, expected_info)
            )
            assert np.array_equal(final, expected_final)
        if mode is AutoresetMode.DISABLED and has_ended.any():
            observations, info = batch.reset(options={"reset_mask": has_ended})
            assert np.array_equal(
                observations, expected.reset(options={"reset_mask": has_ended})[0]
            )
    assert end_count >= 3


def test_threads_and_caller_buffers_do_not_change_results(arena):
    single, threaded = (
        VectorFightEnv(arena, "Skirmish", 14, frames=30, threads=threads) for threads in (1, 3)
    )
    observations, info = single.reset(seed=0)
    out = np.full_like(observations, 7), np.full_like(info["action_mask"], 7)
    threaded.reset(seed=0, out=out)
    rng = np.random.default_rng(0)
    for _ in range(40):
        actions = sample_actions(rng, info)
        expected = single.step(actions)
        assert data_equivalence(threaded.step(actions, out=out), expected, exact=True)
        assert np.array_equal(out[0], expected[0])
        info = expected[-1]
    assert np.array_equal(threaded.state(), single.state())
    for invalid in ((out[0][::-1], out[1]), (out[0], out[1].astype(bool)), (out[0][1:], out[1])):
        with pytest.raises(ValueError, match="buffer"):
            threaded.step(actions, out=invalid)
    threaded.close()


@pytest.mark.parametrize("movement", ["compass", "continuous"])
def test_flat_parallel_env_has_uniform_spaces_and_state(arena, movement):
    env = ParallelFightEnv(arena, "Skirmish", flat=True, frames=20, movement=movement)
    assert all(
        space == env.observation_space(env.names[0]) for space in env.observation_spaces.values()
    )
    check_parallel_state(env)
    if movement == "compass":  # PettingZoo's test applies a mask to any action space
        parallel_api_test(env, num_cycles=50)
    env.reset(seed=0)
    observations, *_ = env.step({env.names[0]: env.action_space(env.names[0]).sample()})
    assert observations[env.names[1]] in env.observation_space(env.names[1])


def test_render_draws_each_team_where_it_stands(arena):
    env = FightEnv(arena, "Duel", render_mode="rgb_array")
    env.reset(seed=0)
    red, _, blue = env.render().astype(int).transpose(2, 0, 1)
    red_rows, blue_rows = (
        np.nonzero(difference > 100)[0] for difference in (red - blue, blue - red)
    )
    assert red_rows.min() > len(red) / 2 > blue_rows.max()  # Red starts at negative z


def test_sb3_vec_env_trains_maskable_ppo(arena):
    maskable_ppo = pytest.importorskip("sb3_contrib").MaskablePPO
    from prowess.rl.sb3 import FightVecEnv

    envs = FightVecEnv(arena, "Duel", 16, frames=30)
    model = maskable_ppo("MlpPolicy", envs, n_steps=32, seed=0).learn(512)
    assert len(model.ep_success_buffer) > 0
