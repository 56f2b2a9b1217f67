name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    # The linters, the tests of training, and those that need darktable and exiftool.
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: sudo bash .ci/run

  desktop:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs only where the C library is no older than its own.
        system: [ubuntu-22.04, ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - name: Keep line endings, which the stored files of earlier releases are compared by
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Install the system's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python -c 'import run; run.install_system_libraries()'
          sudo apt-get install --yes --no-install-recommends xvfb xdotool
          Xvfb :1 -noreset -screen 0 1600x1000x24 &
          echo DISPLAY=:1 >> "$GITHUB_ENV"
      - id: install
        run: python -m pip install --constraint packaging/requirements.lock --editable ".[test,packaging]"
      - run: python -m pytest
      - name: Build, and try the build
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: python packaging/desktop.py
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: photosite-${{ matrix.system }}
          path: dist/
