# Scores a store's search on typed queries, with the data under `--source`. Other keys are as in demo.yaml.
data:
  source: typed-data
