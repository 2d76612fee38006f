name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # A shallow clone has no main to compare the metrics with, nor the earlier releases,
          # whose own code makes the stores, exports and projects that the tests open.
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Lint, run the demo, and test; the metrics diff goes to the job summary
        run: .ci/run
        env:
          # The CPU build, without gigabytes of CUDA libraries.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
