# Sections 5.1 and 5.4 of the paper, for a GPU. Other keys are as in demo.yaml.
categories: [Electronics, Home_and_Kitchen, Sports_and_Outdoors]
data:
  source: https://mcauleylab.ucsd.edu/public_datasets/data
split:
  valid: 1000
  test: 2000
retrieve:
  stemmer:
  facts: 5
  history: 5
vectorize:
  min_count: 1
model:
  hidden_size: 512
  heads: 8
  ffn_size: 2048
  encoder_layers: 6
  decoder_layers: 2
  dropout: 0.1
  tie_embeddings: false
  topic_background: false
  topic_vectors: shared
  topic_warmup: 0.0
  persona_prior: false
  conv_layers: 4
  latent_size: 100
train:
  epochs: 20
  max_steps:
  batch_size: 32
  learning_rate: 0.0001
  warmup_steps: 0
  decay: none
  validate_every:
  precision: auto
decode:
  beam_size: 10
  max_tokens: 150
evaluate:
  resamples: 2000
run:
  checkpoint_every: 1000
  decode_batch_size: 32
