"""JaxMARL's SMAX with random valid actions, on the maps and batch size of `benchmarks.agents`.

Run this file on one core, in an environment with `jaxmarl`:
`taskset -c 0 python benchmarks/smax_peer.py`.
"""

import time
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxmarl.environments.smax.heuristic_enemy_smax_env import HeuristicEnemySMAX
from jaxmarl.environments.smax.smax_env import map_name_to_scenario

MAP_NAMES = ("3m", "2s3z", "10m_vs_11m")
FIGHT_COUNT, WARMUP_STEPS, TIMED_STEPS = 1024, 3, 27


def step_randomly(env: Any, key: Any, state: Any) -> Any:
    masks = env.get_avail_actions(state)
    step_key, *action_keys = jax.random.split(key, 1 + len(env.agents))
    actions = {
        agent: jax.random.categorical(action_key, jnp.where(masks[agent], 0.0, -1e9))
        for agent, action_key in zip(env.agents, action_keys, strict=True)
    }
    return env.step(step_key, state, actions)[:3]


def measure_steps_per_second(name: str) -> float:
    env = HeuristicEnemySMAX(scenario=map_name_to_scenario(name))
    step = jax.jit(jax.vmap(partial(step_randomly, env)))
    keys = jax.random.split(jax.random.PRNGKey(0), (WARMUP_STEPS + TIMED_STEPS, FIGHT_COUNT))
    _, state = jax.jit(jax.vmap(env.reset))(keys[0])
    start_times = []
    for step_keys in keys:
        start_times.append(time.process_time())
        _, state, _ = jax.block_until_ready(step(step_keys, state))
    return FIGHT_COUNT * TIMED_STEPS / (time.process_time() - start_times[WARMUP_STEPS])


if __name__ == "__main__":
    for map_name in MAP_NAMES:
        print(f"{map_name}: {measure_steps_per_second(map_name):,.0f} environment steps/s")
