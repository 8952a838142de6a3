"""The tests. Directories mirror `src/prowess`; `support` holds shared helpers."""
