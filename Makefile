PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraints constraints.txt

.PHONY: run test test-outside lint bench docs constraints

run: .venv/with-core
	$(BIN)/planpact up $(ARGS)

test: .venv/with-test
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null || \
		 $(BIN)/playwright install --with-deps chromium
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These install or start programs that are not ours: pretix, CalDAV servers, PostgreSQL, Temporal, Caddy, Mailpit, chrome-devtools-mcp.
# The slow ones run here too.
test-outside: .venv/with-cluster
	$(BIN)/pytest -n 2 --dist loadfile -m 'pretix or caldav or cluster or installed or devtools or slow or remote' $(ARGS)

bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/with-test
	$(BIN)/python -m tests.support.reference

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --all-extras --universal --no-header --no-annotate pyproject.toml -o constraints.txt

EXTRAS_test := [test]
EXTRAS_lint := [test,lint,cluster,bench]
EXTRAS_cluster := [test,cluster]
EXTRAS_bench := [test,bench]

.PRECIOUS: .venv/with-%
.venv/with-%: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.$(EXTRAS_$*)'
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Planpact needs Python 3.11 to 3.14: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
