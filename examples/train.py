"""Train the Rogue of examples/arena to duel the Cleric, with NumPy alone.

    python examples/train.py

The model is an actor-critic with one hidden layer and a masked softmax, trained by PPO and Adam.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import prowess
from prowess.rl import VectorFightEnv
from prowess.sim import Fights

ARENA = Path(__file__).parent / "arena"
FRAMES_PER_STEP = 30  # one decision for each 30-frame global cooldown
ENV_COUNT, HORIZON = 256, 16
DISCOUNT, GAE_LAMBDA, LEARNING_RATE = 0.99, 0.9, 0.003
MINIBATCH_SIZE, CLIP_RANGE = 1024, 0.2
EVALUATION_FIGHTS = 2000


class ActorCritic:
    def __init__(self, input_size, action_count, rng, hidden_size=32, entropy_weight=0.003):
        self.rng, self.entropy_weight = rng, entropy_weight
        first_weights = rng.normal(0, input_size**-0.5, (input_size, hidden_size))
        # The last column of the second layer is the critic's.
        shapes = (hidden_size, (hidden_size, action_count + 1), action_count + 1)
        self.weights = [
            array.astype(np.float32) for array in (first_weights, *map(np.zeros, shapes))
        ]
        self.moments = [(0, 0)] * len(self.weights)
        self.update_count = 0

    def run_network(self, observations, mask):
        """Return the hidden layer, the action probabilities and the value estimate."""
        first_weights, first_bias, second_weights, second_bias = self.weights
        hidden = np.tanh(observations @ first_weights + first_bias)
        outputs = hidden @ second_weights + second_bias
        logits = np.where(mask, outputs[:, :-1], -np.inf)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return hidden, weights / weights.sum(axis=1, keepdims=True), outputs[:, -1]

    def choose_actions(self, observations, mask):
        return sample_actions(self.run_network(observations, mask)[1], self.rng)

    def choose_best_actions(self, observations, mask):
        return self.run_network(observations, mask)[1].argmax(axis=1)

    def update_weights(self, observations, mask, actions, old_probabilities, advantages, returns):
        hidden, probabilities, values = self.run_network(observations, mask)
        log_probabilities = np.log(probabilities + 1e-9)
        entropy = -(probabilities * log_probabilities).sum(axis=1, keepdims=True)
        one_hot_actions = np.eye(probabilities.shape[1], dtype=np.float32)[actions]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        ratios = (probabilities * one_hot_actions).sum(axis=1) / old_probabilities
        is_clipped = (ratios - 1) * np.sign(advantages) > CLIP_RANGE
        sample_weights = (advantages * ratios * ~is_clipped)[:, None]
        policy_gradient = (
            one_hot_actions - probabilities
        ) * sample_weights - self.entropy_weight * probabilities * (log_probabilities + entropy)
        outputs = np.column_stack([policy_gradient, returns - values]) / len(observations)
        hidden_gradient = outputs @ self.weights[2].T * (1 - hidden**2)
        gradients = (
            observations.T @ hidden_gradient,
            hidden_gradient.sum(axis=0),
            hidden.T @ outputs,
            outputs.sum(axis=0),
        )
        self.update_count += 1
        bias_correction = (1 - 0.99**self.update_count) ** 0.5
        step_size = LEARNING_RATE * bias_correction / (1 - 0.9**self.update_count)
        for index, gradient in enumerate(gradients):
            mean, mean_square = self.moments[index]
            mean, mean_square = 0.9 * mean + 0.1 * gradient, 0.99 * mean_square + 0.01 * gradient**2
            self.moments[index] = mean, mean_square
            self.weights[index] += step_size * mean / (np.sqrt(mean_square) + 1e-8)


def sample_actions(weights, rng):
    """Return one action per row, sampled in proportion to `weights`."""
    cumulative_weights = weights.cumsum(axis=1)
    return (cumulative_weights <= rng.random((len(weights), 1)) * cumulative_weights[:, -1:]).sum(
        axis=1
    )


def train_policy(envs, model, update_count, seed):
    observations, info = envs.reset(seed=seed)
    ended = np.zeros(envs.num_envs, bool)
    for _ in range(update_count):
        steps = []
        for _ in range(HORIZON):
            # The step after an episode ends only resets it.
            mask, is_active = info["action_mask"], ~ended
            _, probabilities, value = model.run_network(observations, mask)
            actions = sample_actions(probabilities, model.rng)
            next_observations, reward, terminated, truncated, info = envs.step(actions)
            ended = terminated | truncated
            probability = probabilities[np.arange(len(actions)), actions]
            steps.append(
                (observations, mask, actions, probability, is_active, value, reward, ended)
            )
            observations = next_observations
        *samples, is_active, values, rewards, ends = map(np.array, zip(*steps, strict=True))
        advantages = np.zeros_like(values)
        next_value, advantage = model.run_network(observations, info["action_mask"])[2], 0
        for index in reversed(range(HORIZON)):
            future = DISCOUNT * ~ends[index] * (next_value + GAE_LAMBDA * advantage)
            advantages[index] = advantage = rewards[index] + future - values[index]
            next_value = values[index]
        samples = [array[is_active] for array in (*samples, advantages, advantages + values)]
        order = model.rng.permutation(is_active.sum())
        for rows in np.array_split(order, max(len(order) // MINIBATCH_SIZE, 1)):
            model.update_weights(*(array[rows] for array in samples))


def measure_win_rate(envs, choose_actions):
    """Return the win rate over one fight per environment, on seeds that training never uses."""
    observations, info = envs.reset(seed=0)
    is_active, win_count = np.ones(envs.num_envs, bool), 0
    while is_active.any():
        observations, _, terminated, truncated, info = envs.step(
            choose_actions(observations, info["action_mask"])
        )
        win_count += (info["outcome"][is_active] == 1).sum()
        is_active &= ~(terminated | truncated)
    return win_count / envs.num_envs


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agent", default="Rogue")
    parser.add_argument("--against", default="Cleric")
    parser.add_argument("--updates", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    arena, lineup = prowess.load(ARENA), {"Red": arguments.agent, "Blue": arguments.against}
    envs = VectorFightEnv(arena, "Duel", ENV_COUNT, lineup=lineup, frames=FRAMES_PER_STEP)
    evaluation_envs = VectorFightEnv(
        arena, "Duel", EVALUATION_FIGHTS, lineup=lineup, frames=FRAMES_PER_STEP
    )
    rng = np.random.default_rng(arguments.seed)
    model = ActorCritic(envs.single_observation_space.shape[0], envs.single_action_space.n, rng)

    print(f"{arguments.agent} against {arguments.against}: wins in {EVALUATION_FIGHTS:,} fights")
    random_rate = measure_win_rate(evaluation_envs, lambda _, mask: sample_actions(mask, rng))
    print(f"  random play    {random_rate:6.1%}")
    baseline = Fights(arena, "Duel", range(EVALUATION_FIGHTS), lineup=lineup, tallies=False).run()
    print(f"  priority list  {(baseline.winner == 0).mean():6.1%}", flush=True)
    start_time = time.perf_counter()
    train_policy(envs, model, arguments.updates, seed=EVALUATION_FIGHTS + arguments.seed)
    elapsed_seconds = time.perf_counter() - start_time
    cost_text = f"{arguments.updates * HORIZON * ENV_COUNT:,} steps in {elapsed_seconds:.0f} s"
    trained_rate = measure_win_rate(evaluation_envs, model.choose_actions)
    print(f"  trained policy {trained_rate:6.1%}  ({cost_text})")


if __name__ == "__main__":
    main()
