# Fails a pull request whose committed results are significantly worse than its base's.
# It trains nothing, and needs no data or remote: run the pipeline, and commit metrics/ and dvc.lock.
name: Compare results

on: pull_request

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # A shallow clone has no base to compare with.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # The project holds its own copy of pageqa, and comparing needs only these.
      - run: pip install "dvc>=3.67,<4" anyascii pandas pyarrow pydantic regex scipy snowballstemmer tabulate typer
      - name: Compare with the base
        shell: bash
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          dvc metrics diff --md "$BASE" | tee -a "$GITHUB_STEP_SUMMARY"
          python -m pageqa compare --check "$BASE" | tee -a "$GITHUB_STEP_SUMMARY"
