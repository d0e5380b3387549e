PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo setup test test-full lint clean

demo: setup  ## B-233: prove, optimise, generate C, compile, check and time it
	$(BIN)/opgen optimize binary/xz/ladder-step-textbook --curve b233 --moves 4000 -o build/ladder.op
	$(BIN)/opgen generate build/ladder.op --curve b233 --lang c -o build/b233
	$(BIN)/opgen check build/b233

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	touch $@

test: setup  ## a sample that covers each curve family, language, path and compiler
	$(BIN)/pytest -n auto --dist worksteal

test-full: setup  ## every combination
	$(BIN)/pytest -n auto --dist worksteal --full

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python tools/lint_low.py opgen tests
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tools/import_circles.py opgen

clean:
	rm -rf .venv build
