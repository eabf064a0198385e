# Every target sets up what it needs. PYTHON chooses the interpreter; ARGS go to the command.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(if $(shell command -v uv),uv pip install --python $(BIN)/python,$(BIN)/python -m pip install) \
	--quiet --constraint constraints.txt --editable

# The tests start hundreds of interpreters, and each would compile every library again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve chat test lint bench soak

serve: $(VENV)/.serve
	@$(BIN)/bots serve $(ARGS)

chat: $(VENV)/.serve
	@$(BIN)/bots chat $(ARGS)

test: $(VENV)/.develop
	$(BIN)/pytest --numprocesses 4 --dist loadgroup $(ARGS)

lint: $(VENV)/.develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.develop
	$(BIN)/python -m tests.benchmarks $(ARGS)

soak: $(VENV)/.develop
	$(BIN)/python -m tests.soak $(ARGS)

$(VENV)/.made:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("bots needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	@$(if $(shell command -v uv),uv venv --quiet --seed --allow-existing --python $(PYTHON),$(PYTHON) -m venv) $(VENV)
	@touch $@

$(VENV)/.serve: $(VENV)/.made pyproject.toml constraints.txt
	@echo "Installing into $(VENV). This happens once, and can take a minute or two."
	@$(INSTALL) ".[mcp,openai,postgres]"
	@touch $@

$(VENV)/.develop: $(VENV)/.made pyproject.toml constraints.txt
	@echo "Installing into $(VENV), with the development tools. This can take a minute or two."
	@$(INSTALL) ".[dev]"
	@touch $@ $(VENV)/.serve
