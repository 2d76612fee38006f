"""The published models that are used unless a param names others."""

RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "cross-encoder/qnli-electra-base"
CHECKER = "cross-encoder/nli-deberta-v3-xsmall"
