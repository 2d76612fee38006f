# `pageqa preset NAME` rewrites these values. `dvc exp run -S key=value` tries one.
format_version: 1

# Amazon's names, as in its file names, or any name for data of your own.
categories: [Demo]
# The controls are always scored too.
systems: [bm25, s2sar, rage, tfmr, per_s2sar, per_cvae, pagen, per_tfmr, kobe, page, page_no_phi, page_no_ppm, page_no_pis, page_no_persona]
# Each system is trained once with each seed. With several, tables give the mean and spread.
seeds: [1]
# These systems are trained with the first seed alone, to save time.
one_seed: []

data:
  # A folder, a base URL, or `generated` for the synthetic corpus.
  source: generated
  # Of the reviews and metadata: 2014, 2018 or 2023.
  release: 2018
  # Read the 5-core subset of the reviews (2014 and 2018 only).
  five_core: false
  # Hashes that downloads must have, as in {QA_Baby.json.gz: 9f86d0...}.
  sha256: {}

# The synthetic corpus.
demo:
  seed: 1
  products: 400
  users: 1200
  reviews: 6000
  questions: 1800
  # Answers to yes/no questions open with the right one.
  verdicts: true
  # This share of the answers names a hobby that only the topic model can know.
  hobbyists: 0.3

ingest:
  # A file with a greater share of malformed lines is refused.
  max_malformed: 0.01
  # A file with a longer line is refused.
  max_line_mib: 8
  # Ids that many people share, beside `Amazon Customer`, `Guest`, `0` and the like.
  placeholder_users: []

# For your own tables in `data.source`.
tables:
  # Of CSV files.
  encoding: utf-8
  # `day_first` or `month_first`, if there are dates like 01/02/2024.
  date_order:
  # What parts a product's category paths, if that must be said: "," for WooCommerce.
  between_paths:
  # Whether shoppers may see rows with a status that pageqa does not know, as in {escalated: false}.
  statuses: {}
  # What your files call each column. Leave one empty to ignore it.
  answers:
    asin: asin
    question: question
    answer: answer
    user_id: user_id
    date: date
    upvotes: upvotes
    downvotes: downvotes
    votes: votes
    asker_id: asker_id
    question_date: question_date
    id: id
    url: url
    status: status
  reviews:
    asin: asin
    text: text
    user_id: user_id
    date: date
    id: id
    rating: rating
    url: url
    title: title
    pros: pros
    cons: cons
    variant: variant
    reply: reply
    status: status
  products:
    asin: asin
    title: title
    description: description
    features: features
    url: url
    status: status
    # Only a store reads these three.
    parent_asin: parent_asin
    sku: sku
    variant: variant
    # Only search reads these two, and `orders`. A category is a path, such as `Home > Lamps`.
    category: category
    brand: brand
  orders:
    asin: asin
    user_id: user_id
  # A shop's own answers. Only a store reads them.
  faq:
    asin: asin
    question: question
    answer: answer
    decline: decline
    status: status
  # A shop's own words for the same thing. Only a store's search reads them.
  synonyms:
    term: term
    synonym: synonym

# An answer is helpful with at least this many votes, of which more than this share are up.
helpful:
  min_votes: 3
  upvote_share: 0.5

split:
  seed: 1
  # Numbers of answers to hold out.
  valid: 100
  test: 200
  # What stays on one side: all answers to a `question`, or all about a `product`.
  by: question
  # `helpful`, or `not_downvoted` to add answers with no more downvotes than upvotes.
  train_on: helpful
  # Hold out `helpful` answers, or those `with_history`, whatever their votes. `all_with_history`
  # cross-validates over all of those, in place of `test`, and validates on other answers.
  test_on: helpful
  # For that, and for a labelled data set with no training part.
  folds: 5

facts:
  # Also draw on the answers to a product's other questions, each after its question.
  with_answers: false

history:
  # Drop answers whose author has no history.
  required: false
  # Use only what was posted on a day before the answer.
  older_only: false
  # Use only what was posted about other products.
  other_products_only: false
  # Further categories in `data.source`, whose reviews, questions and answers count as history.
  categories: []

chunk:
  snippet_tokens: 50

retrieve:
  # A name from pipeline/retrieval/registry.py.
  retriever: bm25
  # BM25 matches word forms with this language's Snowball stemmer. Empty for none, as in the paper.
  stemmer: english
  # For the `semantic` retriever: a sentence encoder's name on the Hugging Face Hub, or its folder.
  encoder: sentence-transformers/all-MiniLM-L6-v2
  # A cross-encoder's name on the Hugging Face Hub, or its folder. It reorders the retriever's best
  # `candidates` facts. Empty for none, as in the paper.
  reranker:
  candidates: 20
  # Snippets per example.
  facts: 2
  history: 3
  # The topic model also reads up to so many more snippets of the whole history.
  topic_snippets: 200

vectorize:
  # Other words can only be copied.
  vocabulary_size: 50000
  min_count: 12
  # The topic model's words.
  bow_size: 10000
  # The generators read so many of the retrieved facts. Empty for all.
  facts:
  # Models see this much of a question, and learn from this much of an answer.
  question_tokens: 100
  answer_tokens: 150

model:
  hidden_size: 64
  # These four are for the Transformers.
  heads: 2
  ffn_size: 128
  encoder_layers: 1
  decoder_layers: 1
  dropout: 0.0
  # Use the word embedding as the output layer's weights.
  tie_embeddings: true
  label_smoothing: 0.1
  # K, λ1 and λ2 of Eq. 47. K is also the number of KOBE's clusters.
  num_topics: 10
  topic_loss_weight: 1.0
  orthogonality_weight: 0.1
  # Add the words' log frequencies to every topic, which then learns only what sets it apart.
  topic_background: true
  # PAGE's V in Eq. 24: `shared` with the word embedding, or the topic model's `own`.
  topic_vectors: own
  # The KL's weight rises from 0 to 1 over this share of training.
  topic_warmup: 0.5
  # Fit PAGE's topics first, with their own V, and hold them fixed.
  topics_first: true
  # Scale M_t to the size of the other memories.
  normalise_topics: true
  # `dot`, or `additive` as in Eqs. 34-37.
  pointer_attention: dot
  # How many of the user's likeliest words the additive pointer attends to.
  persona_words: 100
  # Add log d' to the persona words' scores, so that they depend on the user from the start.
  persona_prior: true
  # The persona words' keys: `scaled` by d' as in Eq. 27, or `plain` embeddings, with that prior.
  persona_keys: plain
  # Label smoothing also pulls the pointer's gate toward the vocabulary.
  smooth_gate: false
  # In each of RAGE's encoder and decoder.
  conv_layers: 2
  # Of z, in Per-CVAE and PAGen.
  latent_size: 16
  # For page_t5: a T5 model's name on the Hugging Face Hub, or its folder.
  checkpoint: google/flan-t5-small
  # So many of its lowest encoder layers stay as they are.
  frozen_layers: 0

train:
  # Training ends after `epochs`, or after `max_steps` if that is set and comes first.
  epochs: 2
  max_steps: 160
  # Summed over all processes.
  batch_size: 24
  # So many batches at a time are sorted by length, to save padding. 1 keeps them random.
  sorted_batches: 16
  # Answers come earlier in an epoch in proportion to (1 + upvotes)^vote_weight.
  vote_weight: 0.0
  # So many of the last steps take only helpful answers.
  helpful_steps: 0
  learning_rate: 0.01
  warmup_steps: 20
  # After warm-up the rate stays (`none`), falls to zero (`linear`), or drops to a quarter at each
  # validation that brings no improvement (`plateau`).
  decay: linear
  # Stop after so many such validations in a row. Empty to go on.
  patience:
  # A smaller fall in validation NLL is no improvement.
  min_improvement: 0.005
  clip_norm: 1.0
  # Steps between validations; empty for once an epoch. The best validated weights are kept.
  validate_every: 40
  # `fp32`, `bf16`, or `auto` for bf16 where the hardware has it.
  precision: fp32
  # Run the Transformer layers through torch.compile.
  compile: false
  # Above 1 in either, training runs under torchrun. `processes` is per node.
  processes: 1
  nodes: 1

# For page_t5 and causal_lm, these take the place of the same keys of `train`.
finetune:
  epochs: 3
  max_steps:
  batch_size: 32
  vote_weight: 0.0
  helpful_steps: 0
  learning_rate: 0.0005
  warmup_steps: 20
  decay: linear
  validate_every:
  precision: auto

decode:
  beam_size: 2
  min_tokens: 1
  max_tokens: 60
  # Answers are ranked by log-probability / length^length_penalty.
  length_penalty: 1.0
  # No run of this many tokens may occur twice. 0 allows any.
  no_repeat_ngram: 3

# The system that quotes its evidence or declines.
grounded:
  # The folder of a reader that the `reader` preset made. Empty for the one that ships.
  model:
  # It declines below this confidence. Empty for the one that was chosen for its reader.
  threshold:
  # Of users' histories.
  topics: 10

# For page_guided. Its reader is `grounded.model`, and chooses `vectorize.facts` of `retrieve.facts`.
guided:
  # In training, the facts that share the most words with the answer come first.
  supporting_facts: false
  # Train only on answers whose facts hold this share of the words that they add to the question.
  min_support: 0.0
  # Repeat the answers with the rarer verdict, until yes and no are equally common.
  balanced: false
  # Whether words such as "yes" count among a user's persona words.
  persona_verdicts: true
  # Start the word embedding from that of the reader's base model.
  pretrained_embeddings: false
  # A question gets a verdict if at least this share of the answers to such questions has one.
  verdict_from: 0.25
  # It is yes from this chance. Empty for the share of yes in training, which favours neither side.
  yes_from:
  # Where the user would probably write fewer tokens than this, the answer is the verdict alone.
  verdict_alone_below: 9.0
  # Other answers are at most about so many tokens shorter than the user's would be.
  length_slack: 8.0
  # In the test set, the reader reads only about the 30% of products that no reader learns from.
  # Turn this off if yours learnt nothing from this data. The shipped one learnt from Video Games.
  unseen_products_only: true

# For `pageqa preset reader`.
reader:
  train:
    # A DeBERTaV3 entailment model: its name and commit on the Hugging Face Hub, or its folder.
    base: cross-encoder/nli-deberta-v3-xsmall
    revision: a150876415327c80daeff35ca6f68f5ed8cf5c24
    # The folder of a reader to train further, in place of that model.
    start_from:
    seed: 1
    epochs: 2
    batch_size: 32
    learning_rate: 0.0001
    # So many of the lowest layers stay as they are.
    frozen_layers: 2
    precision: auto
  # The threshold is the lowest at which this share of the validation answers is useful.
  useful: 0.9

# A pretrained language model that continues a prompt.
causal_lm:
  # A decoder's name on the Hugging Face Hub, or its folder.
  model: HuggingFaceTB/SmolLM2-135M
  # A line with {facts} or {history} is repeated for each snippet. One with nothing to show goes.
  prompt: |-
    Customers answer questions about a product that they own.
    Product: {title}
    From the reviews: {facts}
    I wrote earlier: {history}
    Question: {question}
    My answer:
  # Give the prompt as a user's turn in the model's chat template.
  chat: false
  # It is shown so many of the retrieved facts.
  facts: 3
  # These two take the place of `decode.max_tokens` and `decode.beam_size`.
  answer_tokens: 80
  beam_size: 1
  # Above 0, it is tuned with LoRA, under the `finetune` params.
  lora_rank: 0
  # `fp32`, `bf16`, or `auto` for bf16 where the hardware has it.
  precision: fp32

# A language model behind an OpenAI-compatible endpoint. The key is read from OPENAI_API_KEY.
llm:
  base_url: http://127.0.0.1:8080/v1
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  checker: cross-encoder/nli-deberta-v3-xsmall
  # It is shown so many of the retrieved facts.
  facts: 5
  max_tokens: 100
  # Ask the endpoint to enforce the reply's format. Turn this off if it refuses.
  json_schema: true
  # Seconds for one request, further tries after a failure, and requests at once.
  timeout: 120.0
  retries: 5
  parallel: 4

evaluate:
  # For the embedding similarities: `fitted` on the training text, `spacy:` and a package's name,
  # or the path of a GloVe or word2vec text file.
  vectors: fitted
  # In uPPL, the weight of the user's bigrams against the training text's.
  history_weight: 0.3
  # For each interval and p-value.
  resamples: 1000
  # The entailment model for `faithfulness`, such as cross-encoder/nli-deberta-v3-small. Empty to
  # leave that metric out.
  faithfulness_model:
  # The system that `contrasts` sets against all the others, or a file's name in predictions/.
  # Empty for page.
  subject:
  # A † takes a win over the best of these systems, files or controls. Empty for the usual ones.
  baselines: []

# The sheets for people to fill in.
ratings:
  # Table 10 rates these systems' answers to so many test examples.
  systems: [tfmr, per_tfmr, kobe, page]
  examples: 50
  # Figure 1 labels so many helpful answers.
  survey_examples: 200

# Changing these reruns nothing.
run:
  # `auto` takes the first there is of `cuda`, `mps` and `cpu`.
  device: auto
  # Steps between the checkpoints that an interrupted run resumes from.
  checkpoint_every: 200
  decode_batch_size: 200
  # Where node 0 listens, when `train.nodes` is above 1.
  master_address: 127.0.0.1
  master_port: 29500

# Product search: `dvc repro stages/search/dvc.yaml`. Above, it uses `categories`, `data`, `demo`,
# `ingest` and `run.device`.
search:
  # The two controls are always scored too.
  systems: [ql, bm25, lambdamart, lse, hem, zam, drem, drem_hgn, drem_no_category, drem_hgn_no_category, hybrid]
  # What `pageqa search` uses without --system.
  default_system: hybrid
  benchmark:
    seed: 1
    # Of each user's purchases, and of the queries.
    test_share: 0.3
    # Of the other purchases, up to 2,000.
    valid_share: 0.05
    # This share of the training queries is held out for validation. With 0, it asks trained ones.
    valid_queries: 0.3
    # Rarer words are dropped.
    min_count: 5
    # Without any review text, the word losses read each item's title, brand and categories.
    names_as_text: true
  # The values to choose from on validation: QL's μ, and BM25's k and b.
  lexical:
    mu: [1000, 1500, 2000, 2500, 3000]
    k: [0.5, 1, 2, 4]
    b: [0.25, 0.5, 0.75, 1]
  lambdamart:
    trees: 50
    leaves: 10
    # Chosen from on validation.
    learning_rates: [0.03, 0.1]
    # At most so many training topics are drawn.
    topics: 300
  model:
    dimension: 32
    # η, the query's share beside the user's, in HEM and ZAM.
    query_weight: 0.5
    # λ, the purchases' share of DREM's loss beside the graph's.
    purchase_weight: 0.5
    # The words in each of LSE's n-grams.
    window: 3
    # For ZAM and DREM-HGN: attention heads, and the most entities of each kind in a history.
    heads: 3
    history: 20
    # The paper's DREM-HGN has zero attention within each domain. Its authors' code does not.
    zero_in_domains: true
    # Scale the query by the zero vector's weight, as that code does.
    gate_query: false
  train:
    seed: 1
    # The epoch with the best validation MAP is kept.
    epochs: 4
    batch_size: 384
    # Adagrad's first rate, which falls to zero, and the value that its sums start from.
    learning_rate: 0.5
    accumulator: 0.00001
    # The dense layers learn at this share of the embeddings' rate.
    layer_rate_share: 0.1
    clip_norm: 5.0
    # k. A batch shares `noise_samples` draws, which together weigh as much as k.
    negatives: 5
    noise_samples: 128
    # For each use of a vector in a batch, as a noise sample too.
    l2: 0.005
    # τ: words more frequent than this are thinned out.
    subsampling: 0.0001
  hybrid:
    # Beside validation, its weights learn from so many titles: whole, shortened or mistyped.
    known_items: 500
    # How strongly they are drawn towards their defaults.
    pull: 10.0
  evaluate:
    # For each interval and p-value.
    resamples: 2000
  study:
    # At most so many pairs of explanations go on the rating sheet.
    cases: 101
