"""Handlers that decode the commands in `layout.commands`, for any entry point."""
