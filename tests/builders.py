"""Small inputs for the tests."""

import gzip
import json
from dataclasses import replace
from random import Random

import torch

from pipeline.config import validate
from pipeline.corpus.ingest import ingest
from pipeline.corpus.readers.base import find_source
from pipeline.corpus.readers.registry import READERS
from pipeline.corpus.sources import CORPUS_KINDS
from pipeline.dataset.chunking import chunk
from pipeline.dataset.selection import Corpus, select
from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import BOS, EOS, FIRST_WORD, UNK, Vocabulary
from pipeline.evaluation.metrics.base import Background, Prediction
from pipeline.evaluation.metrics.registry import METRICS
from pipeline.evaluation.plan import EvaluationPlan
from pipeline.left_out_params import LEFT_OUT
from pipeline.models.base import build_generator
from pipeline.models.params import ModelSettings
from pipeline.models.registry import SYSTEMS
from pipeline.params import read_yaml
from pipeline.presets import DEMO_PARAMS
from pipeline.retrieval.bm25 import Bm25
from pipeline.retrieval.examples import retrieve
from pipeline.systems import registry as all_systems

VOCAB, BOW = 30, 12
VOCABULARY = Vocabulary([f"w{n}" for n in range(VOCAB)], BOW)
TRAINED = list(SYSTEMS)
NEURAL = [name for name in TRAINED if not SYSTEMS[name].architecture.pretrained]
PAGE_FAMILY = [name for name in NEURAL if SYSTEMS[name].architecture.model == "page.Page"]
TINY = ModelSettings(
    **LEFT_OUT["model"],  # As in the paper.
    hidden_size=16,
    heads=2,
    ffn_size=24,
    encoder_layers=2,
    decoder_layers=2,
    dropout=0.0,
    num_topics=3,
    persona_words=5,
    conv_layers=2,
    latent_size=4,
)


def merge(values, changes):
    for key, change in changes.items():
        values[key] = {**values.get(key, {}), **change} if isinstance(change, dict) else change
    return values


def params_with(**changes):
    values = merge(read_yaml(DEMO_PARAMS), {"retrieve": {"facts": 5, "history": 5}})
    return validate(merge(values, changes), DEMO_PARAMS)


def bm25(stemmer=None):
    return Bm25(Bm25.Params(retrieve={"stemmer": stemmer}))


def plan_for(systems=None, **changes):
    params = params_with(systems=systems or list(all_systems.SYSTEMS), **changes)
    return EvaluationPlan.make(all_systems.SYSTEMS, METRICS, params.sections())


def find_data(folder, category="Baby", is_only_category=True, **changes):
    """The reader's name and what it found, as `locate` chooses them."""
    recipes = READERS.recipes(params_with(**changes).sections())
    readers = {recipe.name: recipe.build() for recipe in recipes}
    return find_source(readers, folder, category, is_only_category)


def write_lines(path, lines):
    """Records are written as JSON; strings and bytes as they are."""
    texts = (line if isinstance(line, str | bytes) else json.dumps(line) for line in lines)
    data = b"".join((text if isinstance(text, bytes) else text.encode()) + b"\n" for text in texts)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def write_aligned(folder):
    """Six examples in each split, of which the first has no history."""
    for split in ("train", "valid", "test"):
        parts = {
            "src": [f"is it loud on {split} {n} ?" for n in range(6)],
            "tgt": [f"it is n't , on {split} {n} ." for n in range(6)],
            "fact": [repr(["a fact .", f"it is loud {n}"]) for n in range(6)],
            "pers": [repr([["my", "guitar", "has", f"string{n % 2}"]] * bool(n)) for n in range(6)],
        }
        for part, lines in parts.items():
            write_lines(folder / f"{split}.{part}", lines)
    return folder


def answer(text, user="U1", helpful=(3, 3), time="June 5, 2014"):
    return {"answerText": text, "answererID": user, "helpful": list(helpful), "answerTime": time}


def asked(asin, text, *answers, asker="ASKER", time="June 1, 2014"):
    question = {"questionText": text, "askerID": asker, "questionTime": time}
    return {"asin": asin, "questions": [question | {"answers": list(answers)}]}


def review(asin, text, user="R1", **more):
    return {"asin": asin, "reviewerID": user, "reviewText": text} | more


def filler(count):
    """Unrelated helpful answers, enough to split."""
    return [asked(f"F{n}", f"Filler {n}?", answer(f"Reply {n}", f"FU{n}")) for n in range(count)]


def prepare(folder, qa, reviews=(), meta=(), **changes):
    """Raw records to the rows of examples.parquet, and the counts."""
    examples, counts = prepare_table(folder, qa, reviews, meta, **changes)
    return examples.to_pylist(), counts


def prepare_table(folder, qa, reviews=(), meta=(), **changes):
    params = params_with(**changes | {"split": {"valid": 1, "test": 1} | changes.get("split", {})})
    tables = []
    for kind, records in zip(CORPUS_KINDS, (qa, reviews, meta), strict=True):
        tables.append(folder / f"{kind}.parquet")
        ingest(write_lines(folder / f"{kind}.json.gz", records), kind, tables[-1], params.ingest)
    posts, snippets = folder / "posts.parquet", folder / "snippets.parquet"
    examples, counts = select(Corpus(*tables), params, posts)
    examples = chunk(examples, posts, snippets, params.chunk.snippet_tokens)
    return retrieve(examples, snippets, bm25(params.retrieve.stemmer), params.retrieve), counts


def tiny_model(system="page", **changes):
    """With weights far from their start, so that no term is too small to notice."""
    model = build_generator(SYSTEMS[system].architecture, TINY.replace(**changes), VOCAB, BOW)
    model.prepare(random_examples(5), None)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(0.15 * torch.randn_like(parameter))
    return model.eval()


def random_examples(count, seed=0):
    """Of all lengths, with unknown words. The first has no history, and the second no facts."""
    rng, examples = Random(seed), []
    for number in range(count):
        unknown = [f"rare{n}" for n in range(rng.randrange(4))]
        words = range(FIRST_WORD, VOCAB + len(unknown))

        def text(words=words):
            return rng.choices(words, k=rng.randint(1, 7))

        facts = [text() for _ in range(rng.randint(1, 3) * (number != 1))]
        history = [text() for _ in range(rng.randint(1, 3) * (number != 0))]
        places = [id - FIRST_WORD for snippet in history for id in snippet if id < FIRST_WORD + BOW]
        bow = sorted(set(places))
        reply = [*text([UNK, *words]), *words[-1:], EOS]
        counts = [places.count(place) for place in bow]
        examples.append(Example(str(number), text(), reply, facts, history, bow, counts, unknown))
    return examples


def training_batch(model, examples):
    return replace(model.collate(examples), noise=torch.randn(len(examples), model.noise_size))


@torch.no_grad()
def first_words(model, examples):
    start = torch.full((len(examples), 1), BOS)
    return model.start_decoding(model.collate(examples)).step(start)[:, 0]


def similarities(answer, reference, vectors):
    """The three embedding similarities, by key."""
    prediction, background = Prediction(answer, {"answer": reference}), Background([], vectors)
    keys = ("es_extrema", "es_greedy", "es_average")
    return {key: METRICS.recipe(key, {}).build(background).score(prediction) for key in keys}
