"""The environments, with random valid actions: examples/smax and examples/arena.

Observations, masks, rewards and the restarts of finished fights are all timed. Action selection
is not, because it is part of the learner.
"""

import time

import numpy as np

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY, print_table
from prowess.rl import FightEnv, VectorFightEnv
from prowess.world import count_usable_cores

TARGET_STEPS_PER_SECOND = 2_000_000
WARMUP_FRAMES, TIMED_FRAMES = 1200, 800  # the warm-up desynchronises the fights
CASES = (
    ("Duel", ["Red", "Blue"], 4096, 1),
    ("Duel", ["Red"], 4096, 1),
    ("Skirmish", ["Red", "Blue"], 4096, 1),
    ("Duel", ["Red", "Blue"], 256, 1),
    ("Duel", ["Red", "Blue"], 4096, 10),
)
SMAX_FIGHT_COUNT, SMAX_STEPS = 1024, 120
SMAX_TARGETS = {"3m": 4 * 111_000, "2s3z": 4 * 44_000, "10m_vs_11m": 4 * 15_000}
"""Four times JaxMARL's rate on a core where the C baseline took 1.5 ns. See smax_peer.py."""
SINGLE_TARGET, SINGLE_STEPS = 100_000, 50_000


def format_rate(rate: float, target: float) -> str:
    return f"{rate:,.0f} ({'met' if rate >= target else '**missed**'})"


def measure_smax(catalog: prowess.Catalog, name: str, threads: int) -> list[object]:
    agent_count = len(VectorFightEnv(catalog, name, 30).names)
    fight_count = SMAX_FIGHT_COUNT * threads
    envs = VectorFightEnv(catalog, name, fight_count * agent_count, threads=threads)
    shape = (61, envs.num_envs, envs.single_action_space.n)
    noise = np.random.default_rng(0).random(shape, np.float32) + 1
    observations, info = envs.reset(seed=0)
    out, step_seconds = (observations, info["action_mask"]), []
    get_time = time.process_time if threads == 1 else time.perf_counter
    for step in range(SMAX_STEPS):
        actions = (noise[step % len(noise)] * out[1]).argmax(axis=1)
        start_time = get_time()
        envs.step(actions, out=out)
        step_seconds.append(get_time() - start_time)
    envs.close()
    rate, target = fight_count / np.mean(step_seconds[SMAX_STEPS // 3 :]), SMAX_TARGETS[name]
    if threads > 1:
        return [name, threads, f"{fight_count:,}", f"{rate:,.0f}", ""]
    return [name, threads, f"{fight_count:,}", format_rate(rate, target), f"{target:,}"]


def measure_single(catalog: prowess.Catalog) -> list[object]:
    env = FightEnv(catalog, "Duel")
    actions = np.random.default_rng(0).integers(env.action_space.n, size=SINGLE_STEPS).tolist()
    env.reset(seed=0)
    start_time = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    rate = SINGLE_STEPS / (time.process_time() - start_time)
    return ["Duel", format_rate(rate, SINGLE_TARGET), f"{SINGLE_TARGET:,}"]


def measure_case(
    catalog: prowess.Catalog,
    encounter: str,
    teams: list[str],
    agent_count: int,
    frames_per_step: int,
) -> list[object]:
    envs = VectorFightEnv(catalog, encounter, agent_count, controlled=teams, frames=frames_per_step)
    rng = np.random.default_rng(0)
    noise = rng.random((61, agent_count, envs.single_action_space.n), np.float32) + 1
    _, info = envs.reset(seed=0)
    step_seconds, has_restart = [], []
    for step in range((WARMUP_FRAMES + TIMED_FRAMES) // frames_per_step):
        actions = (noise[step % len(noise)] * info["action_mask"]).argmax(axis=1)
        start_time = time.process_time()
        _, _, terminated, truncated, info = envs.step(actions)
        step_seconds.append(time.process_time() - start_time)
        has_restart.append((terminated | truncated).any())
    timed = slice(WARMUP_FRAMES // frames_per_step, None)
    steps_per_second = agent_count / np.mean(step_seconds[timed])
    target_status = " (met)" if steps_per_second >= TARGET_STEPS_PER_SECOND else " (**missed**)"
    # The target applies to a large batch with one frame per step.
    rate_text = f"{steps_per_second:,.0f}" + target_status * (
        frames_per_step == 1 and agent_count > 1000
    )
    observation_size = envs.single_observation_space.shape[0]
    restart_share = f"{np.mean(has_restart[timed]):.0%}"
    return [
        encounter,
        " and ".join(teams),
        f"{agent_count:,}",
        frames_per_step,
        observation_size,
        restart_share,
        rate_text,
    ]


def main() -> None:
    catalog = prowess.load(BENCHMARK_DIRECTORY.parent / "examples" / "arena")
    smax = prowess.load(BENCHMARK_DIRECTORY.parent / "examples" / "smax")
    thread_counts = sorted({1, count_usable_cores()})
    print_table(
        ["SMAX map", "Threads", "Fights", "Environment steps/s", "Target"],
        (measure_smax(smax, name, threads) for threads in thread_counts for name in SMAX_TARGETS),
    )
    print_table(["`FightEnv`", "Steps/s", "Target"], [measure_single(catalog)])
    header = ["Encounter", "Controlled teams", "Agents", "Frames per step", "Observation size"]
    header += ["Steps with a restart", f"Agent-steps/s (target {TARGET_STEPS_PER_SECOND:,})"]
    print_table(header, (measure_case(catalog, *case) for case in CASES))


if __name__ == "__main__":
    main()
