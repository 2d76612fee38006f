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
      - pipeline
      - stages/__init__.py
      - stages/common.py
      - stages/search/build.py
      - stages/search/combine.py
      - stages/search/configure.py
      - stages/search/evaluate.py
      - stages/search/explain.py
      - stages/search/fitting.py
      - stages/search/orders.py
      - stages/search/study.py
      - stages/search/tables.py
      - stages/search/train.py
      - stages/search/tune.py
      - stages/settings.py
    params:
      - params.yaml:
    outs:
      - artifacts/search-settings

  orders:
    desc: Parse and clean a shop's table of orders, if it has one.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.orders '${item.category}'
    deps:
      - data/links/${item.category}/reader.json
      - data/links/${item.category}/orders
      - artifacts/search-settings/code/search.orders.json
    params: [ingest]
    outs:
      - artifacts/${item.category}/ingest/orders

  build:
    desc: Queries, splits, qrels and the product graph.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.build '${item.category}'
    deps:
      - artifacts/search-settings/benchmark.json
      - artifacts/search-settings/synthetic.json
      - data/links/${item.category}/reader.json
      - data/raw/${item.category}/meta
      - artifacts/${item.category}/ingest/reviews
      - artifacts/${item.category}/ingest/orders
      - artifacts/${item.category}/ingest/meta
      - artifacts/search-settings/code/search.build.json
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
    cmd: python -m stages.search.tune '${item.category}' ${item.system}
    deps:
      - artifacts/search-settings/${item.system}.json
      - artifacts/${item.category}/search/benchmark
      - artifacts/search-settings/code/search.tune.json
    outs:
      - artifacts/${item.category}/search/systems/${item.system}
    metrics:
      - metrics/search/${item.category}/training/${item.system}.json:
          cache: false

  train:
    desc: Train a latent model, and rank the test topics.
    meta: {uses_device: true}
    wdir: ../..
    matrix:
      category: ${categories}
      system: [lse, hem, zam, drem, drem_hgn, drem_no_category, drem_hgn_no_category]
    cmd: python -m stages.search.train '${item.category}' ${item.system}
    deps:
      - artifacts/search-settings/${item.system}.json
      - artifacts/${item.category}/search/benchmark
      - artifacts/search-settings/code/search.train.json
    outs:
      - artifacts/${item.category}/search/systems/${item.system}
    metrics:
      - metrics/search/${item.category}/training/${item.system}.json:
          cache: false

  combine:
    desc: Index the products, learn a hybrid system's weights, and rank the test topics.
    wdir: ../..
    matrix:
      category: ${categories}
      system: [hybrid]
    cmd: python -m stages.search.combine '${item.category}' ${item.system}
    deps:
      - artifacts/search-settings/${item.system}.json
      - artifacts/${item.category}/ingest/reviews
      - artifacts/${item.category}/ingest/orders
      - artifacts/${item.category}/ingest/meta
      - artifacts/${item.category}/search/benchmark
      - artifacts/${item.category}/search/systems/drem_hgn
      - artifacts/search-settings/code/search.combine.json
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
    cmd: python -m stages.search.evaluate '${item.category}'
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
      - artifacts/${item.category}/search/systems/hybrid
      - artifacts/search-settings/code/search.evaluate.json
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
    cmd: python -m stages.search.explain '${item.category}'
    deps:
      - artifacts/search-settings/study.json
      - artifacts/${item.category}/search/benchmark
      - artifacts/${item.category}/search/systems/drem
      - artifacts/${item.category}/search/systems/drem_hgn
      - artifacts/${item.category}/search/systems/hybrid
      - artifacts/search-settings/code/search.explain.json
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
    cmd: python -m stages.search.study '${item.category}'
    deps:
      - ratings
      - artifacts/${item.category}/search/cases.json
      - artifacts/search-settings/code/search.study.json
    outs:
      - artifacts/${item.category}/search/sheets
    metrics:
      - metrics/search/${item.category}/study.json:
          cache: false

  tables:
    desc: Markdown, CSV and LaTeX, one HTML page, and the scores that `pageqa compare` reads.
    wdir: ../..
    matrix:
      category: ${categories}
    cmd: python -m stages.search.tables '${item.category}'
    deps:
      - metrics/search/${item.category}/benchmark.json
      - metrics/search/${item.category}/fidelity.json
      - metrics/search/${item.category}/study.json
      - artifacts/${item.category}/search/benchmark
      - artifacts/${item.category}/search/evaluation
      - artifacts/${item.category}/search/cases.json
      - artifacts/search-settings/code/search.tables.json
    outs:
      - metrics/search/${item.category}/tables:
          cache: false
      - metrics/search/${item.category}/answer_scores.parquet:
          cache: false
      - artifacts/${item.category}/search/report.html
