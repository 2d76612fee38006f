# Commands use `python -m`, so that an experiment runs its own copy of the code.
# `configure` refuses a category whose name would mean something to a shell.
# A stage's deps are its inputs, then the digests of the code that it imports, from `configure`.
# `pageqa deps` adds that line to a new stage, and the stage's file to `configure`.
# The code and params of a reader, retriever, system or metric come through artifacts/settings.
# `pageqa run` gives a GPU to each stage whose `meta` says that it uses a device.
stages:
  configure:
    desc: Check PAGE's params, and write the recipe of each reader, retriever, system and metric.
    cmd: python -m stages.configure
    deps:
      - pipeline
      - stages/__init__.py
      - stages/acquire.py
      - stages/chunk.py
      - stages/common.py
      - stages/configure.py
      - stages/describe.py
      - stages/evaluate.py
      - stages/generate.py
      - stages/history.py
      - stages/ingest.py
      - stages/locate.py
      - stages/locate_vectors.py
      - stages/rate.py
      - stages/report.py
      - stages/reranker.py
      - stages/retrieve.py
      - stages/select.py
      - stages/settings.py
      - stages/spacy_alone.py
      - stages/swap.py
      - stages/tables.py
      - stages/train.py
      - stages/vectorize.py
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
      - artifacts/settings/code/locate.json
    params: [categories, data, demo, history]
    outs:
      - data/links/${item.category}:
          cache: false

  locate_vectors:
    desc: Link to a local file of word vectors, to notice changes.
    cmd: python -m stages.locate_vectors
    deps:
      - artifacts/settings/code/locate_vectors.json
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
      - artifacts/settings/code/acquire.json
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
      - artifacts/settings/code/ingest.json
    params: [ingest]
    outs:
      - artifacts/${item.category}/ingest/${item.kind}

  history:
    desc: Gather what the users posted in other categories.
    matrix:
      category: ${categories}
    cmd: python -m stages.history '${item.category}'
    deps:
      - data/links/${item.category}/history
      - artifacts/${item.category}/ingest/qa
      - artifacts/${item.category}/ingest/reviews
      - artifacts/settings/code/history.json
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
      - artifacts/settings/code/select.json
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
      - artifacts/settings/code/chunk.json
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
      - artifacts/settings/code/retrieve.json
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
      - artifacts/settings/code/describe.json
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
      - artifacts/settings/code/vectorize.json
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
      - artifacts/settings/code/swap.json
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
      - artifacts/settings/wanted/${item.system}-${item.seed}.json
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/vectorize
      - artifacts/settings/code/train.json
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
      - artifacts/settings/wanted/${item.system}-${item.seed}.json
      - artifacts/${item.category}/models/${item.system}-${item.seed}
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/vectorize
      - artifacts/${item.category}/swapped.parquet
      - artifacts/settings/code/generate.json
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
      - artifacts/${item.category}/swapped.parquet
      - data/vectors
      - predictions
      - artifacts/settings/code/evaluate.json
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
      - artifacts/settings/code/rate.json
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
      - artifacts/settings/code/tables.json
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
      - metrics/${item.category}/training
      - artifacts/${item.category}/analysis.json
      - artifacts/${item.category}/examples.parquet
      - artifacts/${item.category}/scored.parquet
      - artifacts/settings/code/report.json
    outs:
      - artifacts/${item.category}/report.html
