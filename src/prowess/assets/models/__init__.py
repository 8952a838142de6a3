"""Pydantic models of the asset types. Field names are the YAML keys."""
