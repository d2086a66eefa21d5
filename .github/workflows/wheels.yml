name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-22.04 # a wheel needs a C library as new as its builder's
    timeout-minutes: 90
    strategy:
      matrix:
        python: ["3.10", "3.11", "3.12"] # the last serves all later versions too
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: scripts/wheel.sh
      - run: scripts/try-install.sh dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.python }}
          path: dist/*.whl
