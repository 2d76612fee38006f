# Product search: `dvc repro stages/search/dvc.yaml`. It starts from the main pipeline's `ingest`.
# DVC reads this file for every command, so it must not name a param that params.yaml may lack.
# Hence the fixed lists of systems: one that is not in `search.systems` ends at once.
vars:
  - ../../params.yaml
stages:
  configure:
    desc: Check the `search` params, and note which ones each stage and system uses.
    wdir: ../..
    cmd: python -m stages.search.configure
    deps:
      - stages/search/configure.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/config.py
      - pipeline/settings.py
      - pipeline/search/params.py
      - pipeline/search/systems.py
    params:
      - params.yaml:
    outs:
      - artifacts/search-settings

  build:
    desc: Queries, splits, qrels and the product graph.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.build ${item.category}
    deps:
      - artifacts/search-settings/benchmark.json
      - artifacts/search-settings/synthetic.json
      - data/raw/${item.category}/meta
      - artifacts/${item.category}/ingest/reviews
      - artifacts/${item.category}/ingest/meta
      - stages/search/build.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/config.py
      - pipeline/settings.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/lines.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/sources.py
      - pipeline/search/benchmark
      - pipeline/search/runs.py
      - pipeline/search/params.py
      - pipeline/search/systems.py
    outs:
      - artifacts/${item.category}/search/benchmark
    metrics:
      - metrics/search/${item.category}/benchmark.json:
          cache: false

  tune:
    desc: Tune a lexical system on validation, and rank the test topics.
    wdir: ../..
    matrix:
      category: ${categories}
      system: [ql, bm25, lambdamart]
    cmd: python -m stages.search.tune ${item.category} ${item.system}
    deps:
      - artifacts/search-settings/${item.system}.json
      - artifacts/${item.category}/search/benchmark
      - stages/search/tune.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - stages/search/systems.py
      - pipeline/config.py
      - pipeline/settings.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/runs.py
      - pipeline/search/params.py
      - pipeline/search/systems.py
      - pipeline/search/boosting.py
      - pipeline/search/rankers/lambdamart.py
      - pipeline/search/rankers/lexical.py
      - pipeline/search/rankers/tuning.py
    outs:
      - artifacts/${item.category}/search/systems/${item.system}
    metrics:
      - metrics/search/${item.category}/training/${item.system}.json:
          cache: false

  train:
    desc: Train a latent model, and rank the test topics.
    wdir: ../..
    matrix:
      category: ${categories}
      system: [lse, hem, zam, drem, drem_hgn, drem_no_category, drem_hgn_no_category]
    cmd: python -m stages.search.train ${item.category} ${item.system}
    deps:
      - artifacts/search-settings/${item.system}.json
      - artifacts/${item.category}/search/benchmark
      - stages/search/train.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - stages/search/systems.py
      - pipeline/config.py
      - pipeline/settings.py
      - pipeline/progress.py
      - pipeline/training/checkpoint.py
      - pipeline/training/hardware.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/runs.py
      - pipeline/search/params.py
      - pipeline/search/systems.py
      - pipeline/search/latent
    outs:
      - artifacts/${item.category}/search/systems/${item.system}
    metrics:
      - metrics/search/${item.category}/training/${item.system}.json:
          cache: false

  evaluate:
    desc: Score the run files and the controls, and test their differences.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.evaluate ${item.category}
    deps:
      - artifacts/search-settings/evaluate.json
      - artifacts/${item.category}/search/benchmark
      - artifacts/${item.category}/search/systems/ql
      - artifacts/${item.category}/search/systems/bm25
      - artifacts/${item.category}/search/systems/lambdamart
      - artifacts/${item.category}/search/systems/lse
      - artifacts/${item.category}/search/systems/hem
      - artifacts/${item.category}/search/systems/zam
      - artifacts/${item.category}/search/systems/drem
      - artifacts/${item.category}/search/systems/drem_hgn
      - artifacts/${item.category}/search/systems/drem_no_category
      - artifacts/${item.category}/search/systems/drem_hgn_no_category
      - stages/search/evaluate.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/evaluation/significance.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/runs.py
      - pipeline/search/systems.py
      - pipeline/search/comparison.py
      - pipeline/search/rankers/controls.py
      - pipeline/search/rankers/tuning.py
    outs:
      - artifacts/${item.category}/search/evaluation
    metrics:
      - metrics/search/${item.category}/scores.json:
          cache: false

  explain:
    desc: Measure the explanations' fidelity, and draw the cases for people to compare.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.explain ${item.category}
    deps:
      - artifacts/search-settings/study.json
      - artifacts/${item.category}/search/benchmark
      - artifacts/${item.category}/search/systems/drem
      - artifacts/${item.category}/search/systems/drem_hgn
      - stages/search/explain.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/config.py
      - pipeline/settings.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/runs.py
      - pipeline/search/params.py
      - pipeline/search/systems.py
      - pipeline/search/latent
      - pipeline/search/explanations
      - pipeline/search/study/cases.py
      - pipeline/search/study/features.py
    outs:
      - artifacts/${item.category}/search/cases.json
    metrics:
      - metrics/search/${item.category}/fidelity.json:
          cache: false

  study:
    desc: Write a blank rating sheet, and sum up the filled ones.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.study ${item.category}
    deps:
      - ratings
      - artifacts/${item.category}/search/cases.json
      - stages/search/study.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/config.py
      - pipeline/settings.py
      - pipeline/spreadsheet.py
      - pipeline/ratings
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/runs.py
      - pipeline/search/boosting.py
      - pipeline/search/explanations/graph.py
      - pipeline/search/explanations/statements.py
      - pipeline/search/study/features.py
      - pipeline/search/study/predictor.py
      - pipeline/search/study/preferences.py
      - pipeline/search/study/sheets.py
    outs:
      - artifacts/${item.category}/search/sheets
    metrics:
      - metrics/search/${item.category}/study.json:
          cache: false

  tables:
    desc: Markdown, CSV and LaTeX.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.tables ${item.category}
    deps:
      - metrics/search/${item.category}/benchmark.json
      - metrics/search/${item.category}/fidelity.json
      - metrics/search/${item.category}/study.json
      - artifacts/${item.category}/search/evaluation
      - artifacts/${item.category}/search/cases.json
      - stages/search/tables.py
      - stages/common.py
      - stages/search/paths.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/spreadsheet.py
      - pipeline/ratings/forms.py
      - pipeline/reporting/tables.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/runs.py
      - pipeline/search/boosting.py
      - pipeline/search/explanations/graph.py
      - pipeline/search/explanations/statements.py
      - pipeline/search/study/features.py
      - pipeline/search/study/predictor.py
      - pipeline/search/systems.py
      - pipeline/search/tables.py
      - pipeline/search/study/tables.py
    outs:
      - metrics/search/${item.category}/tables:
          cache: false
