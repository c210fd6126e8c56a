name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    name: ${{ matrix.run }} on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, run: .ci/run }
          - { os: macos-latest, run: scripts/test, backend: metal }
          # With no GPU, DX12 offers its software driver, WARP. FXC refuses some kernels, so DXC is linked in.
          - { os: windows-latest, run: scripts/test, backend: dx12, features: wgarray/dxc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
      MORE_FEATURES: ${{ matrix.features }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/setup
      - run: ${{ matrix.run }}
        shell: bash

  full:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    # The race detector comes from Debian's packages.
    container: rust:1.95.0-bookworm
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/setup
      - run: scripts/test full
