PYTHON ?= python3
VENV := $(CURDIR)/.venv
# DVC's stages call `python`, so the environment must lead the PATH.
RUN := PATH="$(VENV)/bin:$$PATH"

.PHONY: repro test lint bench install

repro: install
	$(RUN) dvc repro

test: install
	$(RUN) pytest -q -n 2

lint: install
	$(RUN) ruff check . .ci
	$(RUN) ruff format --check . .ci
	$(RUN) mypy

bench: install
	$(RUN) python -m benchmarks $(ARGS)

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(RUN) pip install --quiet -r requirements.txt
	$(RUN) pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
