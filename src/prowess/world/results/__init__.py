"""The result tables of a step, and a buffer for cues."""
