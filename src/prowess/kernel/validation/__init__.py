"""Invariant checks for `World.validate`, recomputed from the primary state.

Validation has its own entry point, compiled on first use. It must stay simple to be useful: it
shares row access and formula evaluation with the kernel, but counts tags and sums modifiers
independently, trusts no cache, and does not write to the world.
"""
