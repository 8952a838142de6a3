"""Watching and editing the files of a project."""
