# Search on the real Magazine Subscriptions reviews, on a CPU. Other keys are as in demo.yaml.
categories: [Magazine_Subscriptions]
data:
  source: https://mcauleylab.ucsd.edu/public_datasets/data
  five_core: true
search:
  benchmark:
    valid_share: 0.15
  lambdamart:
    trees: 1000
    learning_rates: [0.01, 0.03, 0.1]
    topics: 500
  model:
    dimension: 100
  train:
    epochs: 10
    learning_rate: 0.3
    accumulator: 0.0001
  evaluate:
    resamples: 10000
