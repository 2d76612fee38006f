# Real Video Games data at a size that fits a CPU. Other keys are as in demo.yaml.
categories: [Video_Games]
data:
  source: https://mcauleylab.ucsd.edu/public_datasets/data
split:
  valid: 200
  test: 600
  train_on: not_downvoted
retrieve:
  facts: 5
  history: 5
vectorize:
  vocabulary_size: 6000
  min_count: 5
  bow_size: 2000
  question_tokens: 50
  answer_tokens: 80
model:
  hidden_size: 128
  heads: 4
  ffn_size: 512
  encoder_layers: 2
  decoder_layers: 2
  dropout: 0.1
  conv_layers: 4
  latent_size: 100
  frozen_layers: 4
train:
  epochs: 100
  max_steps: 1000
  batch_size: 32
  learning_rate: 0.002
  warmup_steps: 100
  # With far fewer answers, this ends training before `max_steps` does.
  patience: 3
  validate_every: 250
finetune:
  max_steps: 400
  batch_size: 16
  vote_weight: 2.0
  helpful_steps: 30
  validate_every: 100
decode:
  beam_size: 4
  # Most training answers are far shorter than the helpful ones that are tested on.
  min_tokens: 20
  max_tokens: 80
evaluate:
  resamples: 2000
run:
  decode_batch_size: 32
