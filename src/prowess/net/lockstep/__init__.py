"""Lockstep: every client holds the whole world, and rolls it back. Only input is sent."""
