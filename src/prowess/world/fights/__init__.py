"""Many fights of one encounter in one world, for simulation and reinforcement learning."""
