# A program at tests/NAME/run is the suite `make test-NAME`, and one at bench/NAME/run is `make bench-NAME`.
# Each starts in this folder, with the built programs, Node and the Python tools first on its PATH.

SHELL := bash
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
export PATH := $(CURDIR)/.node/node_modules/.bin:$(CURDIR)/node_modules/.bin:$(CURDIR)/.venv/bin:$(PATH):$(HOME)/.cargo/bin

# cargo fmt would miss the crates outside the workspace.
RUST_FILES := git ls-files --cached --others --exclude-standard '*.rs'

SUITES := $(patsubst tests/%/run,test-%,$(wildcard tests/*/run))
SLOW := test-agents test-faults-long test-fuzz test-install
BENCHES := $(patsubst bench/%/run,bench-%,$(wildcard bench/*/run))

.PHONY: help run test lint format test-rust bench package screenshots record-upgrade sdks
.PHONY: example-chat example-investigation setup build release $(SUITES) $(BENCHES)
.NOTPARALLEL:

help:
	@sed -n 's/^\([a-z-]*\):.*## /make \1	/p' Makefile | expand -t 28
	@echo "Suites: test-rust $(filter-out $(SLOW),$(SUITES))"
	@echo "Slow suites, outside make test: $(filter $(SLOW),$(SUITES))"
	@echo "Benchmarks: $(BENCHES)"

run: ## Install what is missing, build, and start the app
	@scripts/run

test: lint test-rust $(filter-out $(SLOW),$(SUITES)) ## Lint, then run every quick suite

lint: setup ## Check formatting, lints and types
	$(RUST_FILES) | xargs rustfmt --edition 2024 --check
	ruff format --check --quiet
	ruff check --quiet
	prettier --check --log-level warn .
	eslint --max-warnings 0 .
	npm run --silent --prefix ui lint
	git grep --untracked -lE '^#!(/usr/bin/env bash|/bin/sh)' | xargs shellcheck --severity warning
	cargo clippy --locked --workspace --all-targets -- -D warnings

format: setup ## Format all code
	$(RUST_FILES) | xargs rustfmt --edition 2024
	ruff format --quiet
	prettier --write --log-level warn .
	npm run --silent --prefix ui format

# Every call names the whole workspace: a single package would get other features, and so a second build.
test-rust: build
	scripts/with-postgres cargo test --locked --workspace
	SAYSO_TEST_ENGINE=postgres scripts/with-postgres cargo test --locked --workspace --test server

$(SUITES): test-%: build
	PATH="$(TARGET)/debug:$$PATH" tests/$*/run

bench: $(BENCHES) ## Run every benchmark on a release build

$(BENCHES): bench-%: setup release
	PATH="$(TARGET)/release:$$PATH" bench/$*/run

package: release sdks ## Build the installer, an archive of sayso and the SDKs into dist/
	scripts/package

screenshots: build ## Retake the manual's screenshots
	PATH="$(TARGET)/debug:$$PATH" SCREEN=2880x1800 tests/desktop/headless node tests/desktop/screenshots.ts

record-upgrade: build ## Keep this version's data for later versions to open
	PATH="$(TARGET)/debug:$$PATH" tests/desktop/headless node tests/upgrade/record.ts

test-install: package
test-faults test-faults-long test-gates test-sdks bench-sdks: sdks

sdks: ## Build the wheel and the npm package into dist/
	@scripts/setup tools
	scripts/build-sdks

example-chat: sdks ## Run the support chat example
	@node examples/chat.ts

example-investigation: sdks ## Run the security investigation example
	@python examples/investigation.py

setup:
	@scripts/setup rust desktop tools suites

build: setup
	cargo build --locked --workspace --all-targets

release:
	@scripts/setup rust desktop
	cargo build --locked --workspace --release
