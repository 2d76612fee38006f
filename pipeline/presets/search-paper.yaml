# The search paper's data and settings. Other keys are as in demo.yaml.
categories: [Electronics, Health_and_Personal_Care, Sports_and_Outdoors]
data:
  source: https://mcauleylab.ucsd.edu/public_datasets/data
  release: 2014
  five_core: true
search:
  benchmark:
    # The paper has no validation set, so this takes few queries from its training.
    valid_queries: 0.1
  lambdamart:
    trees: 1000
    learning_rates: [0.01, 0.03, 0.1]
    topics: 2000
  model:
    dimension: 100
  train:
    epochs: 20
    batch_size: 64
    accumulator: 0.1
    layer_rate_share: 1.0
    noise_samples: 5
  evaluate:
    resamples: 100000
