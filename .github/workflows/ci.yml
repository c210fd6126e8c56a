name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # The API is checked against the released commit.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: bash .ci/run

  native:
    name: ${{ matrix.backend }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, backend: metal }
          # With no GPU, DX12 offers its software driver, WARP.
          - { os: windows-latest, backend: dx12 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: scripts/test --native
        shell: bash
