name: Set up
description: Installs the pinned toolchains, and restores the builds and the tools that the scripts install.

runs:
  using: composite
  steps:
    - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      shell: bash
    - uses: Swatinem/rust-cache@v2
    - uses: actions/setup-python@v5
      id: python
      with:
        python-version: "3.12"
    - uses: actions/setup-node@v4
      if: runner.os == 'Linux'
      with:
        node-version: 22
    - uses: mamba-org/setup-micromamba@v2
      if: runner.os == 'Linux'
      with:
        init-shell: none
    - uses: actions/cache@v4
      with:
        path: ~/.cache/wgarray
        # The virtual environment there works only with the Python that made it.
        key: tools-${{ github.job }}-${{ runner.os }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('scripts/setup.sh', '**/requirements.txt') }}
