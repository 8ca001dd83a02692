PYTHON ?= python3
VENV ?= .venv
# One more than the cores, since many tests wait for a process or a browser.
JOBS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
PYTEST = $(VENV)/bin/pytest --numprocesses $(JOBS) --maxprocesses 8 --dist worksteal

.PHONY: install demo quick test lint lock

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

demo: install
	$(VENV)/bin/sidecar demo

# The tests that need no video, browser or download.
quick: install
	$(PYTEST) --quick -rfE

test: install
	$(PYTEST)

lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate pyproject.toml -o requirements.lock
