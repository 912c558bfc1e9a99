BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

# Every pytest worker would otherwise compile the library and the cases again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install bench test check lint performance soak

install: .venv/installed

# More options go in ARGS, such as: make bench ARGS="--yes --case freight-quotes"
bench: .venv/installed
	$(BIN)/stagebench run $(ARGS)

test: lint
	$(BIN)/python -m tests.support.provision
	$(BIN)/pytest tests -n 2 --dist worksteal -q --durations=10 $(ARGS)

# What needs no sandbox, model or browser.
check: lint
	$(BIN)/pytest tests -m "not provisioned" -n 2 --dist worksteal -q $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

performance: .venv/installed-dev
	$(BIN)/python -m tests.performance $(ARGS)

soak: .venv/installed-dev
	$(BIN)/python -m tests.soak $(ARGS)

$(BIN)/pip:
	scripts/make-venv.sh

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
