"""Ability activation, costs, cooldowns, actions, waits, triggers and casters."""
