# Whether PAGE is personal: Video Games answers that have a history, and models that are small enough
# to train to the end on a CPU. Other keys are as in demo.yaml.
categories: [Video_Games]
systems: [bm25, s2sar, rage, tfmr, per_s2sar, per_cvae, pagen, per_tfmr, kobe, page, page_no_phi, page_no_ppm, page_no_pis, page_no_persona]
seeds: [1, 2, 3]
one_seed: [bm25, s2sar, rage, tfmr, per_s2sar, per_cvae, pagen, kobe, page_no_persona]
data:
  source: https://mcauleylab.ucsd.edu/public_datasets/data
split:
  valid: 300
  test: 1500
  train_on: not_downvoted
  test_on: with_history
retrieve:
  facts: 3
  history: 3
vectorize:
  vocabulary_size: 4000
  min_count: 5
  bow_size: 2000
  question_tokens: 50
  answer_tokens: 80
model:
  hidden_size: 64
  heads: 4
  ffn_size: 256
  encoder_layers: 1
  decoder_layers: 2
  dropout: 0.1
train:
  epochs: 100
  max_steps: 10000
  batch_size: 32
  learning_rate: 0.004
  warmup_steps: 100
  decay: plateau
  patience: 2
  min_improvement: 0.02
  validate_every: 250
decode:
  beam_size: 4
  max_tokens: 80
  # Chosen on the validation answers, with benchmarks/lengths.py.
  length_penalty: 1.5
evaluate:
  resamples: 2000
ratings:
  systems: [tfmr, page_no_persona, page]
run:
  checkpoint_every: 250
  decode_batch_size: 64
