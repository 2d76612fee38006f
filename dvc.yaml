# Commands use `python -m`, so that an experiment runs its own copy of the code.
# `configure` refuses a category whose name would mean something to a shell.
# A stage's deps are its inputs, then the code that it imports, which `pageqa deps` writes.
# The code and params of a reader, retriever, system or metric come through artifacts/settings.
# `pageqa run` gives a GPU to each stage whose `meta` says that it uses a device.
stages:
  configure:
    desc: Check PAGE's params, and write the recipe of each reader, retriever, system and metric.
    cmd: python -m stages.configure
    deps:
      - pipeline
      - stages/__init__.py
      - stages/common.py
      - stages/configure.py
      - stages/settings.py
    params:
      - params.yaml:
    outs:
      - artifacts/settings

  locate:
    desc: Choose the reader, note where the raw files come from, and link to local ones.
    matrix:
      category: ${categories}
    cmd: python -m stages.locate '${item.category}'
    deps:
      - artifacts/settings/readers.json
      - pipeline/corpus/params/ingest.py
      - pipeline/corpus/params/source.py
      - pipeline/corpus/readers/base.py
      - pipeline/corpus/sources.py
      - pipeline/dataset/params/select.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/recipe.py
      - stages/__init__.py
      - stages/common.py
      - stages/locate.py
    params: [categories, data, demo, history]
    outs:
      - data/links/${item.category}:
          cache: false

  locate_vectors:
    desc: Link to a local file of word vectors, to notice changes.
    cmd: python -m stages.locate_vectors
    deps:
      - pipeline/errors.py
      - pipeline/evaluation/params.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - stages/__init__.py
      - stages/common.py
      - stages/locate_vectors.py
    params: [evaluate.vectors]
    outs:
      - data/vectors:
          cache: false

  acquire:
    desc: Download, copy or generate a raw file.
    matrix:
      category: ${categories}
      kind: [qa, reviews, meta]
    cmd: python -m stages.acquire '${item.category}' ${item.kind}
    deps:
      - data/links/${item.category}/${item.kind}
      - pipeline/corpus/demo/files.py
      - pipeline/corpus/demo/phrases.py
      - pipeline/corpus/demo/world.py
      - pipeline/corpus/download.py
      - pipeline/corpus/sources.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/progress.py
      - stages/__init__.py
      - stages/acquire.py
      - stages/common.py
    outs:
      - data/raw/${item.category}/${item.kind}

  ingest:
    desc: Parse and clean a raw file.
    matrix:
      category: ${categories}
      kind: [qa, reviews, meta]
    cmd: python -m stages.ingest '${item.category}' ${item.kind}
    deps:
      - data/links/${item.category}/reader.json
      - data/raw/${item.category}/${item.kind}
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
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/invisible.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/orphans.py
      - pipeline/parallel.py
      - pipeline/params.py
      - pipeline/progress.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/ingest.py
    params: [ingest]
    outs:
      - artifacts/${item.category}/ingest/${item.kind}

  history:
    desc: Gather what the users posted in further categories.
    matrix:
      category: ${categories}
    cmd: python -m stages.history '${item.category}'
    deps:
      - data/links/${item.category}/history
      - artifacts/${item.category}/ingest/qa
      - artifacts/${item.category}/ingest/reviews
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/download.py
      - pipeline/corpus/further.py
      - pipeline/corpus/ingest.py
      - pipeline/corpus/lines.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/markup.py
      - pipeline/corpus/params/ingest.py
      - pipeline/corpus/readers/base.py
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
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/invisible.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/orphans.py
      - pipeline/parallel.py
      - pipeline/params.py
      - pipeline/progress.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/history.py
    params: [ingest]
    outs:
      - artifacts/${item.category}/history

  select:
    desc: Filter, split and join, without leaks.
    matrix:
      category: ${categories}
    cmd: python -m stages.select '${item.category}'
    deps:
      - artifacts/${item.category}/ingest/qa
      - artifacts/${item.category}/ingest/reviews
      - artifacts/${item.category}/ingest/meta
      - artifacts/${item.category}/history
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/lines.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/markup.py
      - pipeline/corpus/records.py
      - pipeline/corpus/shop_markup.py
      - pipeline/corpus/sources.py
      - pipeline/dataset/answers.py
      - pipeline/dataset/copies.py
      - pipeline/dataset/joins.py
      - pipeline/dataset/leaks.py
      - pipeline/dataset/params/select.py
      - pipeline/dataset/posts.py
      - pipeline/dataset/presplit.py
      - pipeline/dataset/selection.py
      - pipeline/dataset/shards.py
      - pipeline/dataset/split.py
      - pipeline/dataset/visibility.py
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/invisible.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/orphans.py
      - pipeline/parallel.py
      - pipeline/params.py
      - pipeline/post_sources.py
      - pipeline/progress.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/select.py
    params: [helpful, split, facts, history]
    outs:
      - artifacts/${item.category}/select

  chunk:
    desc: Tokenise, and cut posts into snippets.
    matrix:
      category: ${categories}
    cmd: python -m stages.chunk '${item.category}'
    deps:
      - artifacts/${item.category}/select
      - pipeline/dataset/chunking.py
      - pipeline/dataset/params/chunk.py
      - pipeline/dataset/shards.py
      - pipeline/dataset/tokens.py
      - pipeline/dataset/visibility.py
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/import_graph.py
      - pipeline/layout.py
      - pipeline/orphans.py
      - pipeline/parallel.py
      - pipeline/params.py
      - pipeline/progress.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/chunk.py
      - stages/common.py
    params: [chunk]
    outs:
      - artifacts/${item.category}/chunk

  retrieve:
    desc: Rank facts and history.
    meta: {uses_device: true}
    matrix:
      category: ${categories}
    cmd: python -m stages.retrieve '${item.category}'
    deps:
      - artifacts/settings/retriever.json
      - artifacts/settings/reranker.json
      - artifacts/${item.category}/chunk
      - pipeline/dataset/shards.py
      - pipeline/dataset/visibility.py
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/orphans.py
      - pipeline/parallel.py
      - pipeline/params.py
      - pipeline/post_sources.py
      - pipeline/progress.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/retrieval/base.py
      - pipeline/retrieval/examples.py
      - pipeline/retrieval/params.py
      - pipeline/rows.py
      - stages/__init__.py
      - stages/common.py
      - stages/reranker.py
      - stages/retrieve.py
    params: [retrieve]
    outs:
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/provenance/retrieve.json

  describe:
    desc: Table 2's figures, and dropped rows by reason.
    matrix:
      category: ${categories}
    cmd: python -m stages.describe '${item.category}'
    deps:
      - artifacts/${item.category}/ingest/qa
      - artifacts/${item.category}/ingest/reviews
      - artifacts/${item.category}/ingest/meta
      - artifacts/${item.category}/history
      - artifacts/${item.category}/select
      - artifacts/${item.category}/examples.parquet
      - pipeline/corpus/params/source.py
      - pipeline/corpus/sources.py
      - pipeline/dataset/statistics.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - stages/__init__.py
      - stages/common.py
      - stages/describe.py
    params: [data.source]
    metrics:
      - metrics/${item.category}/dataset.json:
          cache: false

  vectorize:
    desc: Vocabulary, ids and bags of words.
    matrix:
      category: ${categories}
    cmd: python -m stages.vectorize '${item.category}'
    deps:
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/provenance/retrieve.json
      - pipeline/dataset/params/vectorize.py
      - pipeline/dataset/tokens.py
      - pipeline/dataset/vectorize.py
      - pipeline/dataset/vectors.py
      - pipeline/dataset/vocabulary.py
      - pipeline/dataset/vocabulary_building.py
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/import_graph.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/rows.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/vectorize.py
    params: [vectorize]
    outs:
      - artifacts/${item.category}/vectorize
      - artifacts/${item.category}/provenance/vectorize.json

  swap:
    desc: Give each test example another user's history, and none.
    meta: {uses_device: true}
    matrix:
      category: ${categories}
    cmd: python -m stages.swap '${item.category}'
    deps:
      - artifacts/settings/retriever.json
      - artifacts/settings/reranker.json
      - artifacts/${item.category}/chunk
      - pipeline/dataset/shards.py
      - pipeline/dataset/visibility.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/orphans.py
      - pipeline/parallel.py
      - pipeline/params.py
      - pipeline/post_sources.py
      - pipeline/progress.py
      - pipeline/recipe.py
      - pipeline/retrieval/base.py
      - pipeline/retrieval/examples.py
      - pipeline/retrieval/params.py
      - pipeline/retrieval/swaps.py
      - pipeline/rows.py
      - stages/__init__.py
      - stages/common.py
      - stages/reranker.py
      - stages/swap.py
    params: [retrieve]
    outs:
      - artifacts/${item.category}/swapped.parquet

  train:
    desc: Fit a system, if it has anything to learn.
    meta: {uses_device: true}
    matrix:
      category: ${categories}
      system: ${systems}
      seed: ${seeds}
    cmd: python -m stages.train '${item.category}' ${item.system} ${item.seed}
    deps:
      - artifacts/settings/train/${item.system}.json
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/vectorize
      - pipeline/dataset/labels.py
      - pipeline/digests.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/post_sources.py
      - pipeline/progress.py
      - pipeline/provenance.py
      - pipeline/recipe.py
      - pipeline/systems/base.py
      - pipeline/systems/folds.py
      - pipeline/systems/messages.py
      - pipeline/training/resume.py
      - stages/__init__.py
      - stages/common.py
      - stages/train.py
    outs:
      - artifacts/${item.category}/models/${item.system}-${item.seed}
    metrics:
      - metrics/${item.category}/training/${item.system}-${item.seed}.json:
          cache: false
    plots:
      - metrics/${item.category}/curves/${item.system}-${item.seed}.csv:
          cache: false
          x: step
          y: valid_nll
          title: ${item.system} on ${item.category}, seed ${item.seed}

  generate:
    desc: Answer the test questions, and list the topics.
    meta: {uses_device: true}
    matrix:
      category: ${categories}
      system: ${systems}
      seed: ${seeds}
    cmd: python -m stages.generate '${item.category}' ${item.system} ${item.seed}
    deps:
      - artifacts/settings/generate/${item.system}.json
      - artifacts/${item.category}/models/${item.system}-${item.seed}
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/vectorize
      - artifacts/${item.category}/swapped.parquet
      - pipeline/dataset/labels.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/post_sources.py
      - pipeline/progress.py
      - pipeline/recipe.py
      - pipeline/systems/answer_tables.py
      - pipeline/systems/base.py
      - pipeline/systems/folds.py
      - pipeline/systems/messages.py
      - pipeline/training/resume.py
      - stages/__init__.py
      - stages/common.py
      - stages/generate.py
    outs:
      - artifacts/${item.category}/answers/${item.system}-${item.seed}.parquet
      - artifacts/${item.category}/topics/${item.system}-${item.seed}.json

  evaluate:
    desc: Score the answers and the controls, and test their differences.
    meta: {uses_device: true}
    matrix:
      category: ${categories}
    cmd: python -m stages.evaluate '${item.category}'
    deps:
      - artifacts/settings/evaluation.json
      - artifacts/${item.category}/answers
      - artifacts/${item.category}/topics
      - artifacts/${item.category}/examples.parquet
      - data/vectors
      - predictions
      - pipeline/corpus/lines.py
      - pipeline/corpus/tables/parquet.py
      - pipeline/corpus/tables/quoting.py
      - pipeline/corpus/tables/reading.py
      - pipeline/dataset/labels.py
      - pipeline/dataset/tokens.py
      - pipeline/delimited.py
      - pipeline/errors.py
      - pipeline/evaluation/analysis.py
      - pipeline/evaluation/answers.py
      - pipeline/evaluation/case_study.py
      - pipeline/evaluation/comparison.py
      - pipeline/evaluation/confidence.py
      - pipeline/evaluation/controls.py
      - pipeline/evaluation/daggers.py
      - pipeline/evaluation/health.py
      - pipeline/evaluation/history_use.py
      - pipeline/evaluation/leaders.py
      - pipeline/evaluation/lengths.py
      - pipeline/evaluation/metrics/base.py
      - pipeline/evaluation/metrics/entry.py
      - pipeline/evaluation/metrics/new_content.py
      - pipeline/evaluation/metrics/rouge.py
      - pipeline/evaluation/params.py
      - pipeline/evaluation/plan.py
      - pipeline/evaluation/predictions.py
      - pipeline/evaluation/probes.py
      - pipeline/evaluation/scoring.py
      - pipeline/evaluation/significance.py
      - pipeline/evaluation/stock.py
      - pipeline/evaluation/topics.py
      - pipeline/evaluation/word_vectors.py
      - pipeline/evaluation/words.py
      - pipeline/files.py
      - pipeline/grounding/claims.py
      - pipeline/grounding/degeneration.py
      - pipeline/grounding/verdicts.py
      - pipeline/grounding/words.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/params.py
      - pipeline/progress.py
      - pipeline/recipe.py
      - pipeline/registry.py
      - pipeline/rows.py
      - pipeline/spreadsheet.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/evaluate.py
    params: [evaluate]
    outs:
      - artifacts/${item.category}/scored.parquet
      - artifacts/${item.category}/analysis.json
    metrics:
      - metrics/${item.category}/scores.json:
          cache: false
    plots:
      - metrics/${item.category}/precision_coverage.csv:
          cache: false
          x: coverage
          y: precision
          template: scatter
          title: Precision against coverage on ${item.category}

  rate:
    desc: Write blank rating sheets, and sum up the filled ones.
    matrix:
      category: ${categories}
    cmd: python -m stages.rate '${item.category}'
    deps:
      - ratings
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/answers
      - pipeline/delimited.py
      - pipeline/errors.py
      - pipeline/evaluation/answers.py
      - pipeline/files.py
      - pipeline/layout.py
      - pipeline/names.py
      - pipeline/params.py
      - pipeline/ratings/forms.py
      - pipeline/ratings/params.py
      - pipeline/ratings/reading.py
      - pipeline/ratings/sheets.py
      - pipeline/ratings/summary.py
      - pipeline/spreadsheet.py
      - pipeline/words.py
      - stages/__init__.py
      - stages/common.py
      - stages/rate.py
    params: [systems, seeds, ratings]
    outs:
      - artifacts/${item.category}/sheets
    metrics:
      - metrics/${item.category}/ratings.json:
          cache: false

  tables:
    desc: Markdown, CSV and LaTeX, and the scores that `pageqa compare` reads.
    matrix:
      category: ${categories}
    cmd: python -m stages.tables '${item.category}'
    deps:
      - metrics/${item.category}/dataset.json
      - metrics/${item.category}/ratings.json
      - metrics/${item.category}/training
      - artifacts/${item.category}/analysis.json
      - artifacts/${item.category}/scored.parquet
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
      - pipeline/reporting/catalogue.py
      - pipeline/reporting/charts.py
      - pipeline/reporting/correctness_tables.py
      - pipeline/reporting/dataset_tables.py
      - pipeline/reporting/drawing.py
      - pipeline/reporting/glossary.py
      - pipeline/reporting/history_tables.py
      - pipeline/reporting/latex.py
      - pipeline/reporting/published.yaml
      - pipeline/reporting/rating_tables.py
      - pipeline/reporting/results.py
      - pipeline/reporting/score_tables.py
      - pipeline/reporting/table_files.py
      - pipeline/reporting/tables.py
      - pipeline/reporting/templates/curves.svg
      - pipeline/reporting/templates/report.css
      - pipeline/reporting/templates/report.html
      - pipeline/reporting/templates/report.js
      - pipeline/reporting/templates/survey.svg
      - pipeline/reporting/text_tables.py
      - pipeline/spreadsheet.py
      - stages/__init__.py
      - stages/common.py
      - stages/tables.py
    outs:
      - metrics/tables/${item.category}:
          cache: false
      - metrics/${item.category}/answer_scores.parquet:
          cache: false

  report:
    desc: One HTML page with the tables, curves and every test answer.
    matrix:
      category: ${categories}
    cmd: python -m stages.report '${item.category}'
    deps:
      - metrics/${item.category}/dataset.json
      - metrics/${item.category}/ratings.json
      - metrics/${item.category}/curves
      - artifacts/${item.category}/analysis.json
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/scored.parquet
      - pipeline/errors.py
      - pipeline/evaluation/metrics/entry.py
      - pipeline/evaluation/plan.py
      - pipeline/evaluation/significance.py
      - pipeline/files.py
      - pipeline/grounding/verdicts.py
      - pipeline/layout.py
      - pipeline/params.py
      - pipeline/ratings/forms.py
      - pipeline/recipe.py
      - pipeline/registry.py
      - pipeline/reporting/catalogue.py
      - pipeline/reporting/charts.py
      - pipeline/reporting/correctness_tables.py
      - pipeline/reporting/dataset_tables.py
      - pipeline/reporting/drawing.py
      - pipeline/reporting/glossary.py
      - pipeline/reporting/history_tables.py
      - pipeline/reporting/page.py
      - pipeline/reporting/published.yaml
      - pipeline/reporting/rating_tables.py
      - pipeline/reporting/report.py
      - pipeline/reporting/results.py
      - pipeline/reporting/score_tables.py
      - pipeline/reporting/tables.py
      - pipeline/reporting/templates/curves.svg
      - pipeline/reporting/templates/report.css
      - pipeline/reporting/templates/report.html
      - pipeline/reporting/templates/report.js
      - pipeline/reporting/templates/survey.svg
      - pipeline/reporting/text_tables.py
      - stages/__init__.py
      - stages/common.py
      - stages/report.py
    outs:
      - artifacts/${item.category}/report.html
