"""Handles on actors, and the operations behind them: requests, reads, spawning and queries."""
