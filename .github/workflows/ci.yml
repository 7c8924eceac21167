name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.job }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        job: [test, package]
        os: [ubuntu-24.04, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable --no-self-update
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.job }}

      - if: matrix.job == 'test' && runner.os == 'Linux'
        run: make test
      # The other suites need X11, D-Bus and a Unix shell's tools.
      - if: matrix.job == 'test' && runner.os != 'Linux'
        run: |
          cargo clippy --locked --workspace --all-targets -- -D warnings
          cargo test --locked --workspace

      - if: matrix.job == 'package' && runner.os == 'Linux'
        run: make test-install
        env:
          DEBFULLNAME: ${{ github.repository_owner }}
          DEBEMAIL: ${{ github.repository_owner }}@users.noreply.github.com
      - if: matrix.job == 'package' && runner.os != 'Linux'
        run: |
          cargo build --locked --workspace --release
          scripts/package
      - if: matrix.job == 'package'
        uses: actions/upload-artifact@v4
        with:
          name: sayso-${{ runner.os }}
          path: dist/
          if-no-files-found: error
