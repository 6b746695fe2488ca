PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: setup demo test lint docs test-integrations test-lowest benchmark

setup: .venv/.installed

demo: setup
	$(BIN)/chipplace demo

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy chipplace_env agents

docs: setup
	$(BIN)/mkdocs build

# These libraries are large and want their own version of Gymnasium.
test-integrations: .venv-integrations/.installed
	.venv-integrations/bin/pytest tests/integrations

# The lowest versions that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/pip install --quiet uv
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest --resolution lowest-direct \
		--only-binary :all: --editable ".[test]"
	.venv-lowest/bin/pytest

benchmark: setup
	$(BIN)/python benchmarks/speed.py

.venv/.installed: requirements/dev.txt
.venv-integrations/.installed: requirements/integrations.txt
.venv/.installed .venv-integrations/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $(filter %.txt,$^)
	$(@D)/bin/pip install --quiet --no-deps --editable .
	touch $@
