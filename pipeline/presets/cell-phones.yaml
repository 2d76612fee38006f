# The ready Cell Phones search benchmark, on a CPU. Other keys are as in demo.yaml.
categories: [Cell_Phones]
data:
  # Put its files here, or give --source.
  source: data/cell-phones
search:
  systems: [hem, zam, drem, drem_hgn, drem_no_category, drem_hgn_no_category, hybrid]
  benchmark:
    valid_queries: 0.5
  model:
    dimension: 100
    purchase_weight: 0.1
  train:
    epochs: 12
    batch_size: 1024
    learning_rate: 0.2
    layer_rate_share: 1.0
    accumulator: 0.000001
    noise_samples: 256
  evaluate:
    resamples: 10000
