# Every target sets up .venv by itself.
# The tests need the version in .python-version, as Ray and PettingZoo have no later build.
PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test lint format wheels clean

run: .venv/core-installed
	$(BIN)/prowess run examples/swarm --actors 100000 --seconds 10

# Compiling first lets the test processes share one kernel.
test: .venv/dev-installed
	$(BIN)/prowess warm
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev-installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Every platform, or some: make wheels PLATFORMS="linux-x86_64 windows-x86_64"
wheels: .venv/wheels-installed
	$(BIN)/python -m tools.build_wheels dist $(PLATFORMS)

clean:
	rm -rf .venv build dist

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Prowess needs Python 3.14 or newer: make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv

.venv/core-installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

.venv/wheels-installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[wheels]"
	@touch $@ .venv/core-installed

.venv/dev-installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev]"
	@touch $@ .venv/core-installed .venv/wheels-installed
