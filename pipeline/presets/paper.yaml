# Sections 5.1 and 5.4 of the paper, for a GPU. Other keys are as in demo.yaml.
categories: [Electronics, Home_and_Kitchen, Sports_and_Outdoors]
data:
  source: https://mcauleylab.ucsd.edu/public_datasets/data
split:
  valid: 1000
  test: 2000
history:
  # The 2018 release's categories, and the three more that have questions.
  categories: [AMAZON_FASHION, All_Beauty, Appliances, Arts_Crafts_and_Sewing, Automotive, Baby, Beauty, Books, CDs_and_Vinyl, Cell_Phones_and_Accessories, Clothing_Shoes_and_Jewelry, Digital_Music, Electronics, Gift_Cards, Grocery_and_Gourmet_Food, Health_and_Personal_Care, Home_and_Kitchen, Industrial_and_Scientific, Kindle_Store, Luxury_Beauty, Magazine_Subscriptions, Movies_and_TV, Musical_Instruments, Office_Products, Patio_Lawn_and_Garden, Pet_Supplies, Prime_Pantry, Software, Sports_and_Outdoors, Tools_and_Home_Improvement, Toys_and_Games, Video_Games]
retrieve:
  stemmer:
  facts: 5
  history: 5
  topic_snippets: 0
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
  topics_first: false
  normalise_topics: false
  pointer_attention: additive
  persona_prior: false
  persona_keys: scaled
  smooth_gate: true
  conv_layers: 4
  latent_size: 100
train:
  epochs: 20
  max_steps:
  batch_size: 32
  learning_rate: 0.0001
  warmup_steps: 0
  decay: none
  min_improvement: 0.0
  validate_every:
  precision: auto
decode:
  beam_size: 10
  max_tokens: 150
evaluate:
  resamples: 2000
ratings:
  survey_examples: 100
run:
  checkpoint_every: 1000
  decode_batch_size: 32
