# Commands use `python -m`, so that an experiment runs its own copy of the code.
# A stage's deps are its inputs, then every module that it imports.
stages:
  configure:
    desc: Check PAGE's params, and note which params and model code each system uses.
    cmd: python -m stages.configure
    deps:
      - stages/configure.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/models
    params:
      - params.yaml:
    outs:
      - artifacts/settings

  locate:
    desc: Note where the raw files come from, and link to local ones to notice changes.
    matrix:
      category: ${categories}
    cmd: python -m stages.locate ${item.category}
    deps:
      - stages/locate.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/corpus/sources.py
    params: [categories, data, demo]
    outs:
      - data/links/${item.category}:
          cache: false

  locate_vectors:
    desc: Link to a local file of word vectors, to notice changes.
    cmd: python -m stages.locate_vectors
    deps:
      - stages/locate_vectors.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
    params: [evaluate.vectors]
    outs:
      - data/vectors:
          cache: false

  acquire:
    desc: Download, copy or generate a raw file.
    matrix:
      category: ${categories}
      kind: [qa, reviews, meta]
    cmd: python -m stages.acquire ${item.category} ${item.kind}
    deps:
      - data/links/${item.category}/${item.kind}
      - stages/acquire.py
      - stages/common.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/progress.py
      - pipeline/corpus/demo
      - pipeline/corpus/download.py
      - pipeline/corpus/sources.py
    outs:
      - data/raw/${item.category}/${item.kind}

  ingest:
    desc: Parse and clean a raw file.
    matrix:
      category: ${categories}
      kind: [qa, reviews, meta]
    cmd: python -m stages.ingest ${item.category} ${item.kind}
    deps:
      - data/raw/${item.category}/${item.kind}
      - stages/ingest.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/parallel.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/corpus/aligned.py
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/detokenise.py
      - pipeline/corpus/ingest.py
      - pipeline/corpus/lines.py
      - pipeline/corpus/listing.py
      - pipeline/corpus/records.py
      - pipeline/corpus/seen.py
      - pipeline/corpus/sources.py
      - pipeline/corpus/tables
    params: [ingest, tables]
    outs:
      - artifacts/${item.category}/ingest/${item.kind}

  select:
    desc: Filter, split and join, without leaks.
    matrix:
      category: ${categories}
    cmd: python -m stages.select ${item.category}
    deps:
      - artifacts/${item.category}/ingest/qa
      - artifacts/${item.category}/ingest/reviews
      - artifacts/${item.category}/ingest/meta
      - stages/select.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/parallel.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/dataset/answers.py
      - pipeline/dataset/given.py
      - pipeline/dataset/joins.py
      - pipeline/dataset/leaks.py
      - pipeline/dataset/posts.py
      - pipeline/dataset/selection.py
      - pipeline/dataset/shards.py
      - pipeline/dataset/split.py
    params: [helpful, split, facts, history]
    outs:
      - artifacts/${item.category}/select

  chunk:
    desc: Tokenise, and cut posts into snippets.
    matrix:
      category: ${categories}
    cmd: python -m stages.chunk ${item.category}
    deps:
      - artifacts/${item.category}/select
      - stages/chunk.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/parallel.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/dataset/chunking.py
      - pipeline/dataset/shards.py
      - pipeline/dataset/tokens.py
    params: [chunk]
    outs:
      - artifacts/${item.category}/chunk

  retrieve:
    desc: Rank facts and history with BM25.
    matrix:
      category: ${categories}
    cmd: python -m stages.retrieve ${item.category}
    deps:
      - artifacts/${item.category}/chunk
      - stages/retrieve.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/parallel.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/dataset/bm25.py
      - pipeline/dataset/retrieval.py
      - pipeline/dataset/shards.py
    params: [retrieve]
    outs:
      - artifacts/${item.category}/examples.parquet

  describe:
    desc: Table 2's figures, and dropped rows by reason.
    matrix:
      category: ${categories}
    cmd: python -m stages.describe ${item.category}
    deps:
      - artifacts/${item.category}/ingest/qa
      - artifacts/${item.category}/ingest/reviews
      - artifacts/${item.category}/ingest/meta
      - artifacts/${item.category}/select
      - artifacts/${item.category}/examples.parquet
      - stages/describe.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/dataset/statistics.py
    params: [data.source]
    metrics:
      - metrics/${item.category}/dataset.json:
          cache: false

  vectorize:
    desc: Vocabulary, ids and bags of words.
    matrix:
      category: ${categories}
    cmd: python -m stages.vectorize ${item.category}
    deps:
      - artifacts/${item.category}/examples.parquet
      - stages/vectorize.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/rows.py
      - pipeline/dataset/tokens.py
      - pipeline/dataset/vectorize.py
      - pipeline/dataset/vectors.py
      - pipeline/dataset/vocabulary.py
    params: [vectorize]
    outs:
      - artifacts/${item.category}/vectorize

  swap:
    desc: Give each test example another user's history, and none.
    matrix:
      category: ${categories}
    cmd: python -m stages.swap ${item.category}
    deps:
      - artifacts/${item.category}/chunk
      - artifacts/${item.category}/vectorize
      - stages/swap.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/parallel.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/dataset/bm25.py
      - pipeline/dataset/retrieval.py
      - pipeline/dataset/shards.py
      - pipeline/dataset/swaps.py
      - pipeline/dataset/tokens.py
      - pipeline/dataset/vectorize.py
      - pipeline/dataset/vectors.py
      - pipeline/dataset/vocabulary.py
    params: [retrieve, vectorize]
    outs:
      - artifacts/${item.category}/swapped.parquet

  train:
    desc: Train a system. Its params, and a hash of its own code, come through `configure`.
    matrix:
      category: ${categories}
      system: ${systems}
      seed: ${seeds}
    cmd: python -m stages.train ${item.category} ${item.system} ${item.seed}
    deps:
      - artifacts/settings/${item.system}.json
      - artifacts/${item.category}/vectorize
      - stages/train.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/dataset/vectors.py
      - pipeline/dataset/vocabulary.py
      - pipeline/models/architecture.py
      - pipeline/models/base.py
      - pipeline/models/batch.py
      - pipeline/models/storage.py
      - pipeline/training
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
    matrix:
      category: ${categories}
      system: ${systems}
      seed: ${seeds}
    cmd: python -m stages.generate ${item.category} ${item.system} ${item.seed}
    deps:
      - artifacts/settings/${item.system}.json
      - artifacts/${item.category}/models/${item.system}-${item.seed}
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/vectorize
      - artifacts/${item.category}/swapped.parquet
      - stages/generate.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/progress.py
      - pipeline/rows.py
      - pipeline/dataset/vectors.py
      - pipeline/dataset/vocabulary.py
      - pipeline/models/architecture.py
      - pipeline/models/base.py
      - pipeline/models/batch.py
      - pipeline/models/storage.py
      - pipeline/training/batching.py
      - pipeline/training/hardware.py
      - pipeline/corpus/detokenise.py
      - pipeline/decoding
    params: [decode]
    outs:
      - artifacts/${item.category}/answers/${item.system}-${item.seed}.parquet
      - artifacts/${item.category}/topics/${item.system}-${item.seed}.json

  evaluate:
    desc: Score the answers and the controls, and test their differences.
    matrix:
      category: ${categories}
    cmd: python -m stages.evaluate ${item.category}
    deps:
      - artifacts/${item.category}/answers
      - artifacts/${item.category}/topics
      - artifacts/${item.category}/examples.parquet
      - data/vectors
      - stages/evaluate.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/dataset/tokens.py
      - pipeline/models/architecture.py
      - pipeline/models/registry.py
      - pipeline/evaluation
    params: [systems, seeds, evaluate]
    outs:
      - artifacts/${item.category}/scored.parquet
      - artifacts/${item.category}/analysis.json
    metrics:
      - metrics/${item.category}/scores.json:
          cache: false

  rate:
    desc: Write blank rating sheets, and sum up the filled ones.
    matrix:
      category: ${categories}
    cmd: python -m stages.rate ${item.category}
    deps:
      - ratings
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/scored.parquet
      - stages/rate.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/spreadsheet.py
      - pipeline/ratings
    params: [ratings]
    outs:
      - artifacts/${item.category}/sheets
    metrics:
      - metrics/${item.category}/ratings.json:
          cache: false

  tables:
    desc: Markdown, CSV and LaTeX.
    matrix:
      category: ${categories}
    cmd: python -m stages.tables ${item.category}
    deps:
      - metrics/${item.category}/dataset.json
      - metrics/${item.category}/ratings.json
      - artifacts/${item.category}/analysis.json
      - stages/tables.py
      - stages/common.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/spreadsheet.py
      - pipeline/models/architecture.py
      - pipeline/models/registry.py
      - pipeline/evaluation/metrics.py
      - pipeline/evaluation/significance.py
      - pipeline/ratings/forms.py
      - pipeline/reporting
    outs:
      - metrics/tables/${item.category}:
          cache: false

  report:
    desc: One HTML page with the tables, curves and every test answer.
    matrix:
      category: ${categories}
    cmd: python -m stages.report ${item.category}
    deps:
      - metrics/${item.category}/dataset.json
      - metrics/${item.category}/ratings.json
      - metrics/${item.category}/curves
      - artifacts/${item.category}/analysis.json
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/scored.parquet
      - stages/report.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/spreadsheet.py
      - pipeline/models/architecture.py
      - pipeline/models/registry.py
      - pipeline/evaluation/metrics.py
      - pipeline/evaluation/significance.py
      - pipeline/ratings/forms.py
      - pipeline/reporting
    params: [systems, seeds]
    outs:
      - artifacts/${item.category}/report.html
