"""Deliveries: target selection, range checks, hits and projectiles."""
