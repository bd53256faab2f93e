PYTHON ?= python3
PORT ?= 8000
# A file's tests share their servers, so each file stays in one process.
PYTEST_OPTIONS ?= --numprocesses 2 --dist loadfile --no-loadscope-reorder
BIN := .venv/bin

# The tests start hundreds of processes, and each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test check quick install lint

run: install
	@exec $(BIN)/python manage.py serve --port $(PORT)

test: .venv/installed-dev
	$(BIN)/python -m pytest $(PYTEST_OPTIONS)

# Lint and the quick tests, side by side.
check: .venv/installed-dev
	@$(MAKE) --no-print-directory --jobs 2 lint quick

quick: .venv/installed-dev
	QUICK_TESTS=1 $(BIN)/python -m pytest --quiet $(PYTEST_OPTIONS)

install: .venv/installed

lint: .venv/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy manage.py config games scoring

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Loopwright needs Python 3.11 or later. Name one with PYTHON=.")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@
