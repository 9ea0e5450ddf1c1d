PYTHON ?= python3
BIN := .venv/bin
# The system's certificates are used, so that a company's package mirror works.
INSTALL := $(BIN)/uv pip install --quiet --system-certs --python $(BIN)/python
# Where PYTHONDONTWRITEBYTECODE is set, every command would otherwise compile what it imports.
COMPILE := $(BIN)/python -m compileall -q src services workers
COMPILED_SOURCES := $(wildcard src/turnhall/games/*/*/*.pxd)
COMPILED_SOURCES += $(COMPILED_SOURCES:.pxd=.py)

# More workers than cores, since the tests of halls spend half their time waiting.
# Without saved bytecode, each of them would rewrite every assertion at every run.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 4 --dist loadfile --no-loadscope-reorder

SCHEMAS := tests/fixtures/schemas.binpb

.PHONY: demo test test-slow lint proto catalogs schemas chaos bench install dev lock

demo: install
	$(BIN)/turnhall demo

test: dev
	scripts/system_packages.sh
	$(PYTEST) -m "not slow"

test-slow: dev
	scripts/system_packages.sh
	$(PYTEST) -m slow

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf breaking --against $(SCHEMAS)
	$(BIN)/python scripts/generate_protos.py --check
	$(BIN)/python scripts/generate_cli_reference.py --check

# Mostly waiting, so several run at once.
chaos: dev
	scripts/system_packages.sh
	CHAOS=full $(BIN)/pytest -n 6 --maxschedchunk 1 -rP tests/chaos -k "thousand or partition"
	$(BIN)/pytest -n 2 tests/chaos tests/local -k "not partition"

bench: dev .venv/kaggle/ready
	$(BIN)/python -m benchmarks $(ONLY)

.venv/kaggle/ready: benchmarks/kaggle-requirements.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --system-certs --python $(@D)/bin/python --no-deps -r $<
	touch $@

proto: .venv/dev
	$(BIN)/python scripts/generate_protos.py
	$(BIN)/python scripts/generate_cli_reference.py

catalogs: .venv/dev
	$(BIN)/python -m scripts.update_catalogs

# At a release: later schemas must stay compatible with these.
schemas: .venv/dev
	$(BIN)/buf build --exclude-source-info -o $(SCHEMAS)

install: .venv/turnhall
	@$(COMPILE)

dev: .venv/dev
	@$(COMPILE)

lock: $(BIN)/uv
	$(LOCK) --group build --group dev -o requirements-dev.lock
	$(LOCK) --group build --constraint requirements-dev.lock -o requirements.lock

LOCK = $(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 \
	--generate-hashes --no-header --no-annotate pyproject.toml

$(BIN)/uv:
	$(PYTHON) scripts/make_venv.py

.venv/turnhall: requirements.lock pyproject.toml hatch_build.py $(COMPILED_SOURCES) | $(BIN)/uv
	$(INSTALL) --compile-bytecode --require-hashes -r requirements.lock
	$(INSTALL) --no-deps --no-build-isolation --reinstall-package turnhall -e .
	touch $@

.venv/dev: requirements-dev.lock .venv/turnhall
	$(INSTALL) --compile-bytecode --require-hashes -r requirements-dev.lock
	touch $@
