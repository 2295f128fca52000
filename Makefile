# Each target sets up what it needs: the venv, and a Postgres if there is none.
# First a Python for which every dependency has a wheel.
PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) and print("$(name)")' 2>/dev/null)))
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
INSTALLED := .venv/installed
READY := .venv/ready
# Each worker starts a server of its own. On one that is given, they would get in each other's way.
PYTEST := pytest -n $(if $(GATE_POSTGRES_URL),0,auto) --dist worksteal
VERSIONS ?= 13 14 18
SYNC_TESTS := $(wildcard $(addprefix tests/*/test_,sync*.py subset*.py roster.py mailbox.py policy*.py query.py \
	audit*.py verify*.py stored_formats.py copy.py demo.py))
SYNC_TESTS := $(filter-out tests/kills/%,$(SYNC_TESTS))

.PHONY: demo test lint test-apps test-harnesses test-kills test-oldest test-versions test-wheel bench postgres server pins clean

demo: server
	@$(BIN)/gate demo

test: postgres
	$(BIN)/$(PYTEST)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-apps: postgres
	$(BIN)/pytest tests/apps

test-harnesses: postgres
	npm install --no-package-lock --no-audit --no-fund --prefix tests/harnesses
	$(BIN)/pytest tests/harnesses -rP --show-capture=stdout

test-kills: postgres
	$(BIN)/pytest tests/kills -s

test-versions: $(READY)
	@for version in $(VERSIONS); do \
		prefix=$$(sh .ci/install-postgres $$version) && echo "Postgres $$version" && \
		PATH="$$prefix/bin:$$PATH" GATE_POSTGRES_URL= $(BIN)/$(PYTEST) -q $(SYNC_TESTS) || exit; \
	done

test-oldest: postgres
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .oldest
	$(BIN)/uv pip install --quiet --python .oldest --resolution lowest-direct --editable '.[mcp,agent,docker,metrics]'
	$(BIN)/uv pip install --quiet --python .oldest hypothesis pytest pytest-xdist
	.oldest/bin/$(PYTEST)

test-wheel: postgres
	$(BIN)/pytest tests/wheel

bench: postgres .tools/bin/pg_anon
	$(BIN)/python benchmarks/sync.py --pg-anon $(CURDIR)/.tools/bin/pg_anon
	$(if $(LARGE),$(BIN)/python benchmarks/sync.py customers --rows 10000000 --runs 1)
	$(BIN)/python benchmarks/subset.py
	$(BIN)/python benchmarks/roster.py
	$(BIN)/python benchmarks/redactor.py
	$(BIN)/python benchmarks/hook.py
	$(BIN)/python benchmarks/mcp_proxy.py

postgres: $(READY) server

server: $(INSTALLED)
	@$(BIN)/python -m gate_bus.postgres.server || sh .ci/install-postgres

$(INSTALLED): pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "gate needs Python 3.11 to 3.14. Name one: make PYTHON=/path/to/python" >&2; exit 2; }
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

$(READY): $(INSTALLED)
	$(INSTALL) '.[dev]'
	@touch $@

.tools/bin/pg_anon:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet pg_anon==1.12.0

pins: $(READY)
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --no-header --output-file constraints.txt

clean:
	rm -rf .venv .oldest .tools dist tests/harnesses/node_modules
