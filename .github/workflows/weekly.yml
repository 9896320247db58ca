# Finds out what new releases break, before a learner does.
name: Weekly

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  COURSE_TRUSTED_NETWORK: "1"  # hosted runners accept no incoming connections

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Newest releases that pyproject.toml admits
            command: make lock ARGS=--upgrade && git diff requirements.txt && .ci/run
          - name: Colab's versions
            python: "3.13"
            command: make test-colab
          - name: Full runs on the real photos, and the prose against their results
            command: >-
              make install-dev outputs &&
              .venv/bin/pytest tests/lessons -k "prose_agrees or outputs_are_current"
          - name: Plain pip on Python 3.13
            python: "3.13"
            command: make test-pip PYTHON=python3.13
          - name: Plain pip on Python 3.14
            command: make test-pip
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0  # the tests run notebooks of the first release
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python || '3.14' }}
      - run: ${{ matrix.command }}
