# Commands use `python -m`, so that an experiment runs its own copy of the code.
# A stage's deps are its inputs, then every module that it imports.
stages:
  configure:
    desc: Check params.yaml, and note which params each system reads.
    cmd: python -m stages.configure
    deps:
      - stages/configure.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/models/registry.py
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
    params: [data, demo]
    outs:
      - data/links/${item.category}:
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
      - pipeline/corpus/cleaning.py
      - pipeline/corpus/ingest.py
      - pipeline/corpus/lines.py
      - pipeline/corpus/records.py
      - pipeline/corpus/seen.py
      - pipeline/corpus/sources.py
    params: [ingest]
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
      - pipeline/dataset/leaks.py
      - pipeline/dataset/posts.py
      - pipeline/dataset/selection.py
      - pipeline/dataset/shards.py
      - pipeline/dataset/split.py
    params: [helpful, split, history]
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

  train:
    desc: Train a system. Its params come through `configure`.
    matrix:
      category: ${categories}
      system: ${systems}
    cmd: python -m stages.train ${item.category} ${item.system}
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
      - pipeline/models
      - pipeline/training
    outs:
      - artifacts/${item.category}/models/${item.system}
    metrics:
      - metrics/${item.category}/training/${item.system}.json:
          cache: false
    plots:
      - metrics/${item.category}/curves/${item.system}.csv:
          cache: false
          x: step
          y: valid_nll
          title: ${item.system} on ${item.category}

  generate:
    desc: Answer the test questions.
    matrix:
      category: ${categories}
      system: ${systems}
    cmd: python -m stages.generate ${item.category} ${item.system}
    deps:
      - artifacts/${item.category}/models/${item.system}
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/vectorize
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
      - pipeline/decoding
      - pipeline/models
      - pipeline/training/batching.py
      - pipeline/training/hardware.py
    params: [decode]
    outs:
      - artifacts/${item.category}/answers/${item.system}.parquet

  evaluate:
    desc: Score the answers and the controls.
    matrix:
      category: ${categories}
    cmd: python -m stages.evaluate ${item.category}
    deps:
      - artifacts/${item.category}/answers
      - artifacts/${item.category}/examples.parquet
      - stages/evaluate.py
      - stages/common.py
      - pipeline/config.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/rows.py
      - pipeline/evaluation
    params: [systems]
    outs:
      - artifacts/${item.category}/scored.parquet
    metrics:
      - metrics/${item.category}/scores.json:
          cache: false

  tables:
    desc: Markdown, CSV and LaTeX.
    matrix:
      category: ${categories}
    cmd: python -m stages.tables ${item.category}
    deps:
      - metrics/${item.category}/dataset.json
      - metrics/${item.category}/scores.json
      - stages/tables.py
      - stages/common.py
      - pipeline/errors.py
      - pipeline/files.py
      - pipeline/settings.py
      - pipeline/models/registry.py
      - pipeline/reporting
    outs:
      - metrics/tables/${item.category}:
          cache: false
