"""Project loading: file discovery, parsing, merging and validation."""
