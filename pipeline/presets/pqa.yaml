# Questions with labelled evidence and answers, from `--source`. Other keys are as in demo.yaml.
categories: [PQA]
systems: [bm25, grounded]
data:
  source: contextual-product-qa
chunk:
  # Nearly every labelled candidate then stays whole.
  snippet_tokens: 100
retrieve:
  facts: 20
  history: 5
vectorize:
  min_count: 2
evaluate:
  resamples: 2000
  # Not the reader's base model, which would be marking its own work.
  faithfulness_model: cross-encoder/nli-deberta-v3-small
ratings:
  systems: [bm25, grounded]
run:
  decode_batch_size: 50
