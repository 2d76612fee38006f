PYTHON ?= python3
VENV := $(CURDIR)/.venv
# DVC's stages call `python`, so the environment must lead the PATH.
RUN := PATH="$(VENV)/bin:$$PATH"
# The slow tests are neighbours. Without work stealing, one core gets them all.
PYTEST := $(RUN) OMP_NUM_THREADS=1 pytest -q -n 2 --dist worksteal

.PHONY: repro search check test lint bench install

repro: install
	$(RUN) dvc repro

search: install
	$(RUN) dvc repro stages/search/dvc.yaml

# The edit loop: all but the tests that run whole pipelines, or are marked slow.
check: lint
	$(PYTEST) --ignore tests/dvc -m "not slow"

test: install
	$(PYTEST)

lint: install
	$(RUN) ruff check . .ci
	$(RUN) ruff format --check . .ci
	$(RUN) mypy

bench: install
	$(RUN) python -m benchmarks $(ARGS)

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(RUN) pip install --quiet --no-compile -r requirements.txt
	@# pip would spend half its time on this, on one core. It too ignores files that fail.
	$(RUN) python -m compileall -qq -j 0 -x '/site-packages/.*/tests/' .venv/lib || true
	$(RUN) pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
