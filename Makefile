PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: demo test lint drill slurm

demo: .venv/installed
	$(BIN)/snakemake --cores $(CORES)

test: lint
	$(BIN)/pytest --numprocesses auto --dist loadfile

drill: .venv/installed
	$(BIN)/python -m tests.drill

slurm: .venv/installed
	tests/slurm.sh $(BIN)/python -m tests.slurm

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakemake --lint

.venv/installed: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable '.[dev]'
	touch $@
