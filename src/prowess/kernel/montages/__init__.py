"""Montage playback, controls and root motion."""
