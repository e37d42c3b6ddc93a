# Each target sets up what it needs in .venv, with the Python that .python-version names.
VERSION := $(shell cat .python-version)
BIN := .venv/bin

# The first of some interpreters that runs, and has that version.
fitting = $(firstword $(foreach python,$1,$(shell \
	$(python) --version 2>/dev/null | grep -qF 'Python $(VERSION).' && echo $(python))))
PYTHON ?= python$(VERSION) python3 python
MISSING = Python $(VERSION) is missing. Install it, or name it: make PYTHON=/path/to/python$(VERSION)

.PHONY: demo test lint benchmarks papers

demo: .venv/installed
	$(BIN)/brain demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict brain clients
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks

papers: .venv/installed
	$(BIN)/python -m benchmarks.papers $(BRAIN_DATA)

# A .venv of another Python, or of one that has gone, is made afresh.
ifeq ($(call fitting,$(BIN)/python),)
.PHONY: $(BIN)/pip
endif

$(BIN)/pip:
	$(or $(call fitting,$(PYTHON)),$(error $(MISSING))) -m venv --clear .venv

.venv/installed: pyproject.toml $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
