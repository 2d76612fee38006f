# The benchmark of typed queries. `pageqa preset typed` copies this file to dvc.yaml, and any other
# preset takes that away. DVC reads every dvc.yaml for every command, and this needs a local folder.
vars:
  - ../../params.yaml
stages:
  configure:
    desc: Note each stage's code.
    wdir: ../..
    cmd: python -m stages.typed.configure
    deps:
      - pipeline
      - stages/__init__.py
      - stages/common.py
      - stages/settings.py
      - stages/typed/configure.py
      - stages/typed/fit.py
      - stages/typed/index.py
      - stages/typed/score.py
    outs:
      - artifacts/typed-settings

  index:
    desc: Make a store of each category that has queries.
    wdir: ../..
    cmd: python -m stages.typed.index
    deps:
      - ${data.source}
      - artifacts/typed-settings/code/typed.index.json
    outs:
      - artifacts/typed/stores

  fit:
    desc: Learn a store's default weights from the design queries.
    wdir: ../..
    cmd: python -m stages.typed.fit
    deps:
      - artifacts/typed/stores
      - artifacts/typed-settings/code/typed.fit.json
    metrics:
      - metrics/typed/weights.json:
          cache: false

  score:
    desc: Score the search with those weights, beside FTS5 and bm25s.
    wdir: ../..
    cmd: python -m stages.typed.score
    deps:
      - artifacts/typed/stores
      - metrics/typed/weights.json
      - artifacts/typed-settings/code/typed.score.json
    outs:
      - artifacts/typed/ranks.parquet
      - metrics/typed/tables:
          cache: false
