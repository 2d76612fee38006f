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
      - stages/search/configure.py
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
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/ingest.py
      - pipeline/corpus/lines.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/markup.py
      - pipeline/corpus/params/ingest.py
      - pipeline/corpus/records.py
      - pipeline/corpus/seen.py
      - pipeline/corpus/shop_markup.py
      - pipeline/corpus/sources.py
      - pipeline/corpus/tables/cells.py
      - pipeline/corpus/tables/dates.py
      - pipeline/corpus/tables/listing.py
      - pipeline/corpus/tables/parquet.py
      - pipeline/corpus/tables/quoting.py
      - pipeline/corpus/tables/reading.py
      - pipeline/corpus/tables/rows.py
      - pipeline/corpus/users.py
      - pipeline/delimited.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/invisible.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/orphans.py
      - pipeline/parallel.py
      - pipeline/params.py
      - pipeline/progress.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/orders.py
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
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/lines.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/markup.py
      - pipeline/corpus/shop_markup.py
      - pipeline/corpus/sources.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/invisible.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/params.py
      - pipeline/progress.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/search/benchmark/building.py
      - pipeline/search/benchmark/catalogue.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/purchases.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/ready.py
      - pipeline/search/benchmark/splits.py
      - pipeline/search/benchmark/statistics.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/runs.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/build.py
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
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/rankers/tuning.py
      - pipeline/search/runs.py
      - pipeline/training/resume.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/fitting.py
      - stages/search/tune.py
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
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/progress.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/names.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/latent/base.py
      - pipeline/search/latent/engine.py
      - pipeline/search/latent/examples.py
      - pipeline/search/latent/history.py
      - pipeline/search/latent/sparse.py
      - pipeline/search/latent/training.py
      - pipeline/search/latent/transfer.py
      - pipeline/search/runs.py
      - pipeline/training/checkpoint.py
      - pipeline/training/gpu_claims.py
      - pipeline/training/hardware.py
      - pipeline/training/resume.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/fitting.py
      - stages/search/train.py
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
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/markup.py
      - pipeline/corpus/shop_markup.py
      - pipeline/corpus/sources.py
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/invisible.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/search/benchmark/catalogue.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/purchases.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/hybrid/categories.py
      - pipeline/search/hybrid/fitting.py
      - pipeline/search/hybrid/graph.py
      - pipeline/search/hybrid/indexing.py
      - pipeline/search/hybrid/known_items.py
      - pipeline/search/hybrid/matrices.py
      - pipeline/search/hybrid/ranker.py
      - pipeline/search/hybrid/shop.py
      - pipeline/search/hybrid/storage.py
      - pipeline/search/hybrid/taste.py
      - pipeline/search/hybrid/weights.py
      - pipeline/search/latent/base.py
      - pipeline/search/latent/engine.py
      - pipeline/search/latent/history.py
      - pipeline/search/latent/sparse.py
      - pipeline/search/latent/transfer.py
      - pipeline/search/runs.py
      - pipeline/search/text/hits.py
      - pipeline/search/text/index.py
      - pipeline/search/text/matching.py
      - pipeline/search/text/schema.py
      - pipeline/search/text/terms.py
      - pipeline/search/text/writing.py
      - pipeline/serving/database.py
      - pipeline/training/gpu_claims.py
      - pipeline/training/hardware.py
      - pipeline/training/resume.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/combine.py
      - stages/search/fitting.py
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
      - pipeline/errors.py
      - pipeline/evaluation/daggers.py
      - pipeline/evaluation/leaders.py
      - pipeline/evaluation/significance.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/recipe.py
      - pipeline/registry.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/comparison.py
      - pipeline/search/rankers/controls.py
      - pipeline/search/rankers/tuning.py
      - pipeline/search/registry.py
      - pipeline/search/runs.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/evaluate.py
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
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/markup.py
      - pipeline/corpus/shop_markup.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/invisible.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/search/benchmark/catalogue.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/purchases.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/explanations/explainers.py
      - pipeline/search/explanations/fidelity.py
      - pipeline/search/explanations/graph.py
      - pipeline/search/explanations/statements.py
      - pipeline/search/hybrid/categories.py
      - pipeline/search/hybrid/explainer.py
      - pipeline/search/hybrid/graph.py
      - pipeline/search/hybrid/indexing.py
      - pipeline/search/hybrid/matrices.py
      - pipeline/search/hybrid/ranker.py
      - pipeline/search/hybrid/shop.py
      - pipeline/search/hybrid/storage.py
      - pipeline/search/hybrid/taste.py
      - pipeline/search/latent/attention.py
      - pipeline/search/latent/base.py
      - pipeline/search/latent/drem.py
      - pipeline/search/latent/engine.py
      - pipeline/search/latent/history.py
      - pipeline/search/latent/sparse.py
      - pipeline/search/latent/transfer.py
      - pipeline/search/runs.py
      - pipeline/search/study/cases.py
      - pipeline/search/study/features.py
      - pipeline/search/text/hits.py
      - pipeline/search/text/index.py
      - pipeline/search/text/matching.py
      - pipeline/search/text/schema.py
      - pipeline/search/text/terms.py
      - pipeline/search/text/writing.py
      - pipeline/serving/database.py
      - pipeline/training/gpu_claims.py
      - pipeline/training/hardware.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/explain.py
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
      - pipeline/delimited.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/params.py
      - pipeline/ratings/forms.py
      - pipeline/ratings/params.py
      - pipeline/ratings/reading.py
      - pipeline/ratings/sheets.py
      - pipeline/ratings/summary.py
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/boosting.py
      - pipeline/search/explanations/graph.py
      - pipeline/search/explanations/statements.py
      - pipeline/search/runs.py
      - pipeline/search/study/features.py
      - pipeline/search/study/predictor.py
      - pipeline/search/study/preferences.py
      - pipeline/search/study/sheets.py
      - pipeline/spreadsheet.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/study.py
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
      - pipeline/errors.py
      - pipeline/evaluation/answer_scores.py
      - pipeline/evaluation/metrics/entry.py
      - pipeline/evaluation/plan.py
      - pipeline/evaluation/significance.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/ratings/forms.py
      - pipeline/recipe.py
      - pipeline/registry.py
      - pipeline/reporting/drawing.py
      - pipeline/reporting/glossary.py
      - pipeline/reporting/latex.py
      - pipeline/reporting/page.py
      - pipeline/reporting/table_files.py
      - pipeline/reporting/tables.py
      - pipeline/reporting/templates/curves.svg
      - pipeline/reporting/templates/report.css
      - pipeline/reporting/templates/report.html
      - pipeline/reporting/templates/report.js
      - pipeline/reporting/templates/survey.svg
      - pipeline/search/benchmark/data.py
      - pipeline/search/benchmark/ragged.py
      - pipeline/search/benchmark/words.py
      - pipeline/search/boosting.py
      - pipeline/search/catalogue.py
      - pipeline/search/explanations/graph.py
      - pipeline/search/explanations/statements.py
      - pipeline/search/registry.py
      - pipeline/search/report.py
      - pipeline/search/runs.py
      - pipeline/search/study/features.py
      - pipeline/search/study/predictor.py
      - pipeline/search/study/tables.py
      - pipeline/search/tables.py
      - pipeline/spreadsheet.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/search/tables.py
    outs:
      - metrics/search/${item.category}/tables:
          cache: false
      - metrics/search/${item.category}/answer_scores.parquet:
          cache: false
      - artifacts/${item.category}/search/report.html
