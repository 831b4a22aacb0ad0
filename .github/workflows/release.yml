name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        include:
          # The container, and not the runner, decides the oldest C library that the program runs with: glibc 2.35.
          - { system: ubuntu-latest, container: "ubuntu:22.04", python: python3 }
          - { system: windows-latest, container: "", python: python }
          - { system: macos-latest, container: "", python: python }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    steps:
      - name: Install the tools that the container lacks
        if: matrix.container != ''
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends build-essential ca-certificates curl git python3 python3-pip
          curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        if: matrix.container == ''
        with:
          python-version: "3.12"
      - run: rustup default 1.95
      - run: ${{ matrix.python }} -m pip install wheel
      - run: ${{ matrix.python }} .ci/package.py
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/dist/*

  publish:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
