"""Fixtures for the importer tests."""

import pytest


@pytest.fixture
def write_file(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
