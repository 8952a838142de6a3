"""Saves: a world's state by asset name, in a file that is validated before the kernel reads it."""
