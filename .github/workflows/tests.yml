name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      # The tests compare bytes, so git must not change their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup default 1.95
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ matrix.system }}-${{ hashFiles('Cargo.lock') }}
      - name: Lints and all tests
        if: runner.os == 'Linux'
        run: .ci/run
      # The tests of the window and of scripts need a virtual screen, a software driver and OpenSCAD.
      - name: The library, the command line and the wheel
        if: runner.os != 'Linux'
        run: |
          cargo test --locked --package meshloupe-core
          cargo test --locked --package meshloupe -- cli:: gate:: documents:: layering:: --skip render
          tests/python/run
