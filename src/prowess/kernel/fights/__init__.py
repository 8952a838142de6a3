"""Batched fights: the controller, steering, metrics, observations and agent actions."""
