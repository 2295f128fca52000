# Each target sets up what it needs: the venv, and a Postgres if there is none.
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
BIN := .venv/bin
READY := .venv/ready
VERSIONS ?= 13 14 18
SYNC_TESTS := $(wildcard $(addprefix tests/*/test_,sync*.py mailbox.py policy*.py query.py verify*.py stored_formats.py demo.py))

.PHONY: demo test lint test-harnesses test-kills test-versions test-wheel bench postgres pins clean

demo: postgres
	@$(BIN)/gate demo

test: postgres
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-harnesses: postgres
	npm install --no-package-lock --no-audit --no-fund --prefix tests/harnesses
	$(BIN)/pytest tests/harnesses

test-kills: postgres
	$(BIN)/pytest tests/kills -s

test-versions: $(READY)
	@for version in $(VERSIONS); do \
		prefix=$$(sh .ci/install-postgres $$version) && echo "Postgres $$version" && \
		PATH="$$prefix/bin:$$PATH" GATE_POSTGRES_URL= $(BIN)/pytest -q $(SYNC_TESTS) || exit; \
	done

test-wheel: postgres
	$(BIN)/pytest tests/wheel

bench: postgres .tools/bin/pg_anon
	$(BIN)/python benchmarks/sync.py --pg-anon $(CURDIR)/.tools/bin/pg_anon
	$(BIN)/python benchmarks/subset.py
	$(BIN)/python benchmarks/roster.py
	$(BIN)/python benchmarks/redactor.py
	$(BIN)/python benchmarks/hook.py
	$(BIN)/python benchmarks/mcp_proxy.py

postgres: $(READY)
	@$(BIN)/python -m gate_bus.postgres.server || sh .ci/install-postgres

$(READY): pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "gate needs Python 3.11 or later. Name one: make PYTHON=/path/to/python" >&2; exit 2; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

.tools/bin/pg_anon:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet pg_anon==1.12.0

pins: $(READY)
	$(BIN)/pip freeze --exclude-editable > constraints.txt

clean:
	rm -rf .venv .tools dist tests/harnesses/node_modules
