# Trains and scores the reader on the folder in `--source`. Other keys are as in demo.yaml.
data:
  source: reader-data
evaluate:
  resamples: 2000
