# Each target makes its own environment. Only Python 3.11 or later and make are needed.
PYTHON ?= python3

.PHONY: demo install test lint benchmark server

demo: .venv/installed
	.venv/bin/mirgraph demo

install: .venv/installed
	@echo "Installed. Run: . .venv/bin/activate"

test: server
	OMP_NUM_THREADS=1 .venv-test/bin/python -m pytest -n 2 --dist loadgroup --no-loadscope-reorder

lint: .venv-test/installed
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports --no-cache

benchmark: .venv-test/installed
	.venv-test/bin/python -m benchmarks.commands

# Fetches Neo4j, and makes the archive that a first start would make in the background.
server: .venv-test/installed
	.venv-test/bin/python -m mirgraph.graph.server.archive

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable .
	touch $@

.venv-test/installed: pyproject.toml
	$(PYTHON) -m venv .venv-test
	.venv-test/bin/python -m pip install --quiet --editable ".[test,lint]"
	touch $@
