name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # tests/promises installs each release from the history
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Let the tests mount their own battery
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run test

  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Let the tests mount their own battery
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run lint check-wheels test-oldest
      - name: Reftable repositories, which this git can make
        run: .venv/bin/pytest -m slow tests/core/git
