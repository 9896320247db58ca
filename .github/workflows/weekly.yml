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
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Newest releases that pyproject.toml admits
            command: make lock ARGS=--upgrade && git diff requirements.txt && .ci/run
          - name: Colab's versions
            command: make test-colab
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: ${{ matrix.command }}
