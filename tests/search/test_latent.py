from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import logsigmoid

from pipeline.errors import PageqaError
from pipeline.search.benchmark.ragged import NONE
from pipeline.search.benchmark.ready import LINK_FILES
from pipeline.search.latent.attention import ZeroAttention
from pipeline.search.latent.engine import Engine, histories
from pipeline.search.latent.examples import Sampler
from pipeline.search.latent.sparse import Adagrad, Table
from pipeline.search.latent.training import take_step, train
from pipeline.search.params import TrainParams
from pipeline.search.rankers.base import controls, for_every_user
from pipeline.search.runs import Evaluator
from pipeline.text.words import stem
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.resume import ResumePoint
from tests.search.worlds import MODEL, TRAIN, engine_for, ready

MODELS = ("lse", "hem", "zam", "drem", "drem_hgn")
SHORT = TRAIN.model_copy(update={"epochs": 3, "batch_size": 1024})


def first_batch(engine, params=TRAIN):
    return next(Sampler(engine, params).epoch(np.random.default_rng(0)))[1]


@pytest.mark.parametrize("with_zero", [True, False])
def test_attention_and_its_gradients_follow_the_papers_formula(with_zero):
    attend = ZeroAttention(4, heads=2, with_zero=with_zero).double()
    present = torch.tensor([[1, 0, 1], [0, 0, 0], [1, 1, 1]]).bool()
    query, values = (torch.randn(n, 4, dtype=torch.double, requires_grad=True) for n in (3, 5))
    mix, weights = attend(query, values, present)
    for row, own in enumerate(values.split([2, 0, 3])):
        heads = attend.keys(query[row]).tanh().view(2, 4)
        exp = (own @ heads.T @ attend.head_weights[:, 0]).exp()
        expected = exp / (with_zero + exp.sum())
        torch.testing.assert_close(weights[row][present[row]], expected)
        torch.testing.assert_close(mix[row], expected @ own)
    assert not weights[~present].any()
    assert torch.autograd.gradcheck(lambda *inputs: attend(*inputs, present), (query, values))


@pytest.mark.parametrize("clip_norm", [0.1, 100])
def test_sparse_steps_equal_torchs_dense_adagrad(clip_norm):
    model = nn.ModuleDict({"table": Table({"a": 3, "b": 4}, 2), "dense": nn.Linear(2, 1)})
    model.table.weight[1:].normal_()
    plain = [model.table.weight, *model.dense.parameters()]
    table, weight, bias = plain = [each.detach().clone().requires_grad_() for each in plain]
    ours = Adagrad(model, TrainParams(clip_norm=clip_norm, layer_rate_share=0.1))
    groups = [{"params": [table]}, {"params": [weight, bias], "lr": 0.05}]
    theirs = torch.optim.Adagrad(groups, lr=0.5, initial_accumulator_value=0.1)
    for _ in range(3):
        a, b = model.table("a", torch.tensor([0, 0, NONE])), model.table("b", torch.tensor([[2]]))
        model.dense(torch.cat([a, b[0]])).square().sum().backward()
        ours.step(rate=0.5, l2=0.2)
        rows = torch.cat([table[[1, 1]], torch.zeros(1, 2), table[[6]]])
        ((rows @ weight.T + bias).square().sum() + 0.1 * rows.square().sum()).backward()
        nn.utils.clip_grad_norm_(plain, clip_norm)
        theirs.step()
        theirs.zero_grad()
    torch.testing.assert_close(list(model.state_dict().values()), [it.detach() for it in plain])


def test_the_loss_is_negative_sampling_with_k_negatives_in_all(shop):
    engine = engine_for("drem", MODEL, shop)
    model, batch = engine.model, first_batch(engine)
    model.vectors.weight.normal_()
    model.biases.weight.normal_()
    batch.targets["brand"][0] = NONE
    heads = torch.randn(TRAIN.batch_size, MODEL.dimension)
    logits = heads @ model.all_of("brand").T + model.biases.all_of("brand").T
    true = logits[range(len(heads)), batch.targets["brand"]]
    expected = -logsigmoid(true) - 5 * logsigmoid(-logits[:, batch.negatives["brand"]]).mean(1)
    expected[0] = 0
    torch.testing.assert_close(model.sampled(heads, "brand", batch), expected)


def test_a_history_holds_the_commonest_entities_of_the_other_purchases(tiny):
    tiny = replace(tiny, purchases={"train": np.array([[0, 0], [0, 1], [0, 2], [1, 0]])})
    users, domains = np.array([0, 0, 1, NONE]), ["item", "brand", "also_bought"]
    found = histories(tiny, users, domains, 3, targets=np.array([NONE, 2, 0, NONE]))
    empty = [NONE] * 3
    assert found["item"].tolist() == [[0, 1, 2], [0, 1, NONE], empty, empty]
    assert found["brand"].tolist() == [[0, 2, NONE], [0, NONE, NONE], empty, empty]
    assert found["also_bought"].tolist() == [[1, 0, 2], [1, 0, NONE], empty, empty]


def test_a_batch_holds_true_links_and_never_its_target_in_a_history(shop):
    batch = first_batch(engine_for("drem_hgn", MODEL, shop))
    assert not (batch.request.history["item"] == batch.targets["item"][:, None]).any()
    training = {tuple(pair): row for row, pair in enumerate(shop.purchases["train"].tolist())}
    for row, pair in enumerate(
        torch.stack([batch.request.users, batch.targets["item"]], 1).tolist()
    ):
        assert batch.targets["word"][row].item() in [*shop.words["review"][training[*pair]], NONE]
        assert batch.targets["category"][row].item() in shop.links["category"][pair[1]]


def test_frequent_words_are_thinned_out_and_every_purchase_is_kept(shop):
    def words_seen(subsampling):
        params = TRAIN.model_copy(update={"subsampling": subsampling, "batch_size": 10**6})
        return first_batch(engine_for("hem", MODEL, shop), params).targets["word"]

    assert len(words_seen(1)) == len(shop.words["review"].values)
    assert words_seen(1e-30).tolist() == [NONE] * len(shop.purchases["train"])


@pytest.mark.parametrize("system", MODELS)
def test_each_model_learns_to_rank_for_unseen_queries(shop, trained, system):
    test = Evaluator(shop, "test")
    floor = test.mean_precision(for_every_user(controls(shop)["popularity"]))
    assert test.mean_precision(trained(system).score_topics) > 3 * floor


@pytest.mark.parametrize("system", ["hem", "zam", "drem", "drem_hgn"])
def test_where_only_taste_tells_items_apart_a_user_is_ranked_by_theirs(tmp_path, system):
    rng, lines = np.random.default_rng(0), {"train": [], "test": []}
    for user in range(200):
        for turn, item in enumerate(rng.choice(range(user % 4, 60, 4), 6, replace=False)):
            lines["train" if turn else "test"].append(f"U{user}_0 0 I{item} 1")
    lines |= {"users": [f"U{n}" for n in range(200)], "product": [f"I{n}" for n in range(60)]}
    lines |= {name.removesuffix(".txt"): [""] * 61 for name in LINK_FILES.values()}
    benchmark = ready(tmp_path, **{name: "\n".join(rows) for name, rows in lines.items()})
    engine, test = engine_for(system, MODEL, benchmark), Evaluator(benchmark, "test")
    train(engine, TRAIN, system)
    stranger = test.mean_precision(
        lambda users, asked: engine.score_topics(0 * users + NONE, asked)
    )
    assert test.mean_precision(engine.score_topics) > 1.5 * stranger


@pytest.mark.parametrize("system", ["drem_no_category", "drem_hgn_no_category"])
def test_a_model_without_categories_never_reads_them(shop, system):
    blind = replace(shop, links=shop.links | {"category": shop.links["brand"]})
    weights = []
    for benchmark in (shop, blind):
        torch.manual_seed(0)
        engine = engine_for(system, MODEL, benchmark)
        train(engine, SHORT, system)
        weights.append(engine.model.state_dict())
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("system", "expected"),
    [("drem_hgn", {"acme", "phone", "case", "cables"}), ("drem_hgn_no_category", {"acme"})],
)
def test_without_reviews_the_word_loss_may_read_the_items_names(tmp_path, tiny, system, expected):
    def words_seen(benchmark):
        params = TRAIN.model_copy(update={"subsampling": 1})
        words = first_batch(engine_for(system, MODEL, benchmark), params).targets["word"].tolist()
        return {benchmark.vocabulary.stems[word] for word in words if word != NONE} - {"t"}

    assert words_seen(tiny) == set()
    assert words_seen(ready(tmp_path, names_as_text=True)) == set(map(stem, expected))


@pytest.mark.parametrize("zero_in_domains", [True, False])
@pytest.mark.parametrize("system", MODELS)
def test_a_training_step_reads_nothing_back_from_its_device(shop, system, zero_in_domains):
    """A meta tensor has no values, so whatever would wait for a GPU's fails on it."""
    params = MODEL.model_copy(update={"zero_in_domains": zero_in_domains})
    engine = engine_for(system, params, shop, torch.device("meta"))
    optimiser = Adagrad(engine.model, TRAIN)
    version = engine.model.vectors.weight._version
    take_step(engine.model.train(), optimiser, first_batch(engine), 0.1, TRAIN)
    assert engine.model.vectors.weight._version > version


def test_the_gate_scales_the_query_by_the_zero_vectors_weight(shop):
    engine = engine_for("drem_hgn", MODEL.model_copy(update={"gate_query": True}), shop)
    request = engine.request(np.array([NONE]), shop.query_words(np.array([0])))
    share = 1 / (1 + len(engine.model.domains))  # Every domain is empty, and so scores 0.
    expected = share * engine.model.encode(request.words)
    torch.testing.assert_close(engine.model.intent(request), expected)


@pytest.mark.parametrize("system", ["hem", "zam", "drem", "drem_hgn"])
def test_a_benchmark_without_text_trains_and_its_model_is_stored(tiny, tmp_path, system):
    engine = engine_for(system, MODEL, tiny)
    best = train(engine, TRAIN, system)["valid_map"]
    assert round(Evaluator(tiny, "valid").mean_precision(engine.score_topics), 4) == best
    engine.save(tmp_path)
    asked = np.array([0, 1]), np.array([2, 2])
    assert (Engine.load(tmp_path, tiny).score_topics(*asked) == engine.score_topics(*asked)).all()
    with pytest.raises(PageqaError, match="the benchmark has changed"):
        Engine.load(tmp_path, replace(tiny, digest="other"))


def test_a_resumed_run_ends_with_the_same_weights(shop, tmp_path, capsys):
    engines, checkpoint = (
        [],
        Checkpoint(ResumePoint(tmp_path / "checkpoint", "key"), 2, torch.device("cpu")),
    )
    for _ in range(2):
        engines.append(engine_for("drem_hgn", MODEL, shop))
        train(engines[-1], SHORT, "drem_hgn", checkpoint)
    assert "Resuming after epoch 2 of 3" in capsys.readouterr().err
    torch.testing.assert_close(*(each.model.state_dict() for each in engines), rtol=0, atol=0)


def test_divergence_names_the_param_even_in_the_last_step(tiny):
    params = TRAIN.model_copy(update={"learning_rate": 1e30, "epochs": 1})
    with pytest.raises(PageqaError, match=r"Lower search\.train\.learning_rate"):
        train(engine_for("drem", MODEL, tiny), params, "drem")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("system", MODELS)
def test_cuda_trains_as_the_cpu_does(shop, system):
    scores = []
    for device in ("cpu", "cuda"):
        torch.manual_seed(0)
        engine = engine_for(system, MODEL, shop, torch.device(device))
        scores.append(train(engine, SHORT, system)["valid_map"])
    assert scores[1] == pytest.approx(scores[0], abs=0.03)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("system", MODELS)
def test_a_cuda_step_never_synchronises(shop, system):
    engine = engine_for(system, MODEL, shop, torch.device("cuda"))
    optimiser, before = Adagrad(engine.model, TRAIN), engine.model.vectors.weight.clone()
    torch.cuda.set_sync_debug_mode("error")
    try:
        take_step(engine.model.train(), optimiser, first_batch(engine), 0.1, TRAIN)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert not engine.model.vectors.weight.equal(before)
