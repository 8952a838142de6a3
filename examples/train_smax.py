"""Train a team against SMAX's scripted one, with NumPy alone.

    python examples/train_smax.py [MAP]

All units share the actor-critic of examples/train.py, and each acts on its own observation.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from train import HORIZON, ActorCritic, measure_win_rate, train_policy

import prowess
from prowess.rl import VectorFightEnv
from prowess.sim import Lab
from prowess.world import Lineup

FIGHT_COUNT, EVALUATION_FIGHTS, UPDATES_PER_ROUND = 256, 1000, 50


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("map", nargs="?", default="3m")
    parser.add_argument("--win-rate", type=float, default=0.95, help="stop at this win rate")
    parser.add_argument("--seconds", type=float, default=280, help="stop after this long")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    catalog = prowess.load(Path(__file__).parent / "smax")
    team_size = sum(seat.team == "Allies" for seat in Lineup(catalog, arguments.map).seats)
    envs = VectorFightEnv(catalog, arguments.map, FIGHT_COUNT * team_size)
    validation_envs = VectorFightEnv(catalog, arguments.map, FIGHT_COUNT * team_size)
    rng = np.random.default_rng(arguments.seed)
    sizes = envs.single_observation_space.shape[0], envs.single_action_space.n
    model = ActorCritic(*sizes, rng, hidden_size=64, entropy_weight=0.05)

    start_time, step_count, win_rate = time.perf_counter(), 0, 0.0
    while win_rate < arguments.win_rate and time.perf_counter() - start_time < arguments.seconds:
        train_policy(envs, model, UPDATES_PER_ROUND, seed=int(rng.integers(2**32, 2**60)))
        step_count += UPDATES_PER_ROUND * HORIZON * FIGHT_COUNT
        win_rate = measure_win_rate(validation_envs, model.choose_best_actions)
        seconds = time.perf_counter() - start_time
        print(f"{seconds:4.0f} s {step_count:12,} steps {win_rate:6.1%}", flush=True)

    print(f"Wins in {EVALUATION_FIGHTS:,} new fights of {arguments.map}, in the balance lab")
    policy = envs.create_policy(model.choose_best_actions)
    for label, policies in (("scripted team", {}), ("trained policy", {"Allies": policy})):
        lab = Lab(catalog, arguments.map, fights=EVALUATION_FIGHTS, seed=1, policies=policies)
        print(f"  {label:15} {lab.run().win_rate('Allies').value:6.1%}")


if __name__ == "__main__":
    main()
