# Each target does its own set-up from uv.lock. Only Python 3.11+ and make are needed.
PYTHON ?= python3
# The folder in which a venv keeps its programs.
BIN = $(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV ?= $(or $(shell command -v uv 2>/dev/null),.tools/$(BIN)/uv)
RUN = "$(UV)" run --no-sync
# numba has no wheels for Alpine, and pyproject.toml cannot recognise an Alpine container.
LEFT_OUT = $(if $(wildcard /etc/alpine-release),--no-install-package numba --no-install-package llvmlite)

.PHONY: demo test quick-test lint bench wheel-check platforms test-lowest setup setup-dev uv

demo: setup
	$(RUN) baccarat demo

# Many tests start the program, which would compile itself each time where Python saves no bytecode.
test: setup-dev
	$(RUN) python -m compileall -q advisor strategies reports
	$(RUN) pytest -n auto --maxprocesses 4 --dist worksteal

quick-test: setup-dev
	$(RUN) pytest -n auto --maxprocesses 4 tests/game tests/pricing tests/tables tests/ledger tests/strategy tests/test_options.py

lint: setup-dev
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports

bench: setup
	$(RUN) python -m benchmarks $(ARGS)

wheel-check: uv
	UV="$(UV)" PYTHON="$(PYTHON)" bash .ci/wheel-check

platforms: uv
	UV="$(UV)" PYTHON="$(PYTHON)" bash .ci/platforms

# The tests on the lowest version of each dependency that pyproject.toml allows.
test-lowest: uv
	"$(UV)" venv --quiet --clear --python "$(PYTHON)" .tools/lowest
	"$(UV)" pip install --quiet --python .tools/lowest --resolution lowest-direct -e ".[cluster]"
	"$(UV)" pip install --quiet --python .tools/lowest --group dev
	.tools/lowest/$(BIN)/python -m pytest $(or $(ARGS),-n auto --maxprocesses 4)

setup: uv
	"$(UV)" sync --quiet --frozen --compile-bytecode --inexact --no-dev $(LEFT_OUT)

setup-dev: uv
	"$(UV)" sync --quiet --frozen --compile-bytecode --all-extras $(LEFT_OUT)

# A Python without venv's pip, as on Debian, can still install into a folder.
uv:
	@"$(UV)" --version >/dev/null 2>&1 || { \
		echo "Installing uv into .tools"; \
		{ $(PYTHON) -m venv .tools && .tools/$(BIN)/python -m pip install --quiet uv; } || \
		{ rm -rf .tools && $(PYTHON) -m pip install --quiet --target .tools uv; }; }
