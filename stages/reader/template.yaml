# The reader's pipeline. `pageqa preset reader` copies this file to dvc.yaml, and any other preset
# takes that away. DVC reads every dvc.yaml for every command, and this one needs a local folder.
vars:
  - ../../params.yaml
stages:
  configure:
    desc: Check the params, and note each stage's code.
    wdir: ../..
    cmd: python -m stages.reader.configure
    deps:
      - pipeline
      - stages/__init__.py
      - stages/common.py
      - stages/reader/calibrate.py
      - stages/reader/configure.py
      - stages/reader/examples.py
      - stages/reader/score.py
      - stages/reader/train.py
      - stages/settings.py
    params:
      - params.yaml:
    outs:
      - artifacts/reader-settings

  examples:
    desc: Read the data, hold products out, and make the training pairs.
    wdir: ../..
    cmd: python -m stages.reader.examples
    deps:
      - ${data.source}
      - artifacts/reader-settings/code/reader.examples.json
    params: [ingest, tables]
    outs:
      - artifacts/reader/pairs.parquet
      - artifacts/reader/held-out.jsonl
    metrics:
      - metrics/reader/data.json:
          cache: false

  train:
    desc: Fine-tune the reader.
    meta: {uses_device: true}
    wdir: ../..
    cmd: python -m stages.reader.train
    deps:
      - artifacts/reader/pairs.parquet
      - artifacts/reader-settings/code/reader.train.json
    params: [reader.train]
    outs:
      - artifacts/reader/trained
    metrics:
      - metrics/reader/training.json:
          cache: false

  calibrate:
    desc: Fit the confidence and choose the threshold, on the validation products.
    meta: {uses_device: true}
    wdir: ../..
    cmd: python -m stages.reader.calibrate
    deps:
      - artifacts/reader/trained
      - artifacts/reader/held-out.jsonl
      - artifacts/reader-settings/retrievers.json
      - artifacts/reader-settings/code/reader.calibrate.json
    params: [reader.useful]
    outs:
      - artifacts/reader/model

  score:
    desc: Score it on the test products, beside BM25 and the frozen models.
    meta: {uses_device: true}
    wdir: ../..
    cmd: python -m stages.reader.score
    deps:
      - artifacts/reader/model
      - artifacts/reader/held-out.jsonl
      - artifacts/reader-settings/retrievers.json
      - artifacts/reader-settings/code/reader.score.json
    params: [evaluate.resamples]
    outs:
      - metrics/reader/tables:
          cache: false
    metrics:
      - metrics/reader/scores.json:
          cache: false
