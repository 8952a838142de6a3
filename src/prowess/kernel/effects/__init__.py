"""Gameplay effects: application, execution, stacking, timers and change propagation."""
