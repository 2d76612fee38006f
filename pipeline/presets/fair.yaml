# As `personal`, but a history is only earlier posts about other products, and every answer that has
# one is tested on. Other keys are as in demo.yaml.
categories: [Video_Games]
systems: [bm25, page, page_guided, causal_lm]
data:
  source: https://mcauleylab.ucsd.edu/public_datasets/data
split:
  valid: 1000
  train_on: not_downvoted
  test_on: all_with_history
  folds: 3
facts:
  with_answers: true
history:
  older_only: true
  other_products_only: true
retrieve:
  facts: 12
  history: 3
vectorize:
  vocabulary_size: 4000
  min_count: 5
  bow_size: 2000
  facts: 3
  question_tokens: 50
  answer_tokens: 80
model:
  hidden_size: 64
  heads: 2
  ffn_size: 256
  encoder_layers: 1
  decoder_layers: 2
  dropout: 0.1
train:
  epochs: 100
  max_steps: 2000
  batch_size: 32
  learning_rate: 0.004
  warmup_steps: 100
  validate_every: 500
decode:
  beam_size: 4
  max_tokens: 80
  # Chosen on page_guided's validation answers.
  length_penalty: 2.0
guided:
  # Chosen on the validation answers, with benchmarks/guided.py.
  supporting_facts: true
  pretrained_embeddings: true
  # Likewise. It gives up little verdict accuracy, and is wrong less often.
  yes_from: 0.6
causal_lm:
  precision: auto
evaluate:
  resamples: 2000
  subject: page_guided
  baselines: [page, causal_lm, yes_echo, question_only, top_history]
ratings:
  systems: [page, page_guided]
run:
  checkpoint_every: 250
  decode_batch_size: 64
