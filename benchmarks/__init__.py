"""Benchmarks. Run one with `python -m benchmarks.NAME`; each prints a Markdown table."""
