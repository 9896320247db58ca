name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  COURSE_TRUSTED_NETWORK: "1"  # hosted runners accept no incoming connections

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.13", "3.14"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0  # the tests run notebooks of the first release
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run
        env:
          PYTHON: python${{ matrix.python }}
