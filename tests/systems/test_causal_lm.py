"""On decoders with random weights, whose tokens are single bytes."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from pipeline.errors import PageqaError
from pipeline.facts import Fact
from pipeline.systems.causal_lm.prompts import filled
from pipeline.systems.messages import Example, Question, Reference
from pipeline.systems.registry import SYSTEMS
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint
from tests.builders import params_with, plan_for

BYTES = sorted(pre_tokenizers.ByteLevel.alphabet())
END, NEWLINE, YES, NO = 0, 1 + BYTES.index("Ċ"), len(BYTES) + 1, len(BYTES) + 2
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
KINDS = {
    "llama": {},
    "gpt2": {},
    "mistral": {"num_key_value_heads": 2, "sliding_window": 6},
    "jamba": {"num_key_value_heads": 2, "num_experts": 1, "use_mamba_kernels": False}
    | {"attn_layer_period": 2, "attn_layer_offset": 1},
}
PROMPT = "T: {title}\nF: {facts}\nH: {history}\nQ: {question}\nA:"
QUESTIONS = [
    Question("Is it red?", [Fact("It is red."), Fact("Big.")], [Fact("I like red.")], title="Hat"),
    Question("Why?"),
    Question("Does it fold flat?", [Fact("It folds.")]),
]
EXAMPLES = [Example(each, Reference("It is so."[n:], "")) for n, each in enumerate(QUESTIONS)]


def write_model(folder, kind="llama"):
    vocabulary = {piece: id for id, piece in enumerate(["<end>", *BYTES, "Yes", "No"])}
    splitter = Tokenizer(models.BPE(vocabulary, []))
    splitter.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    splitter.decoder = decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, eos_token="<end>")
    if kind == "gpt2":
        tokenizer.chat_template = "<end>{{ messages[0].content }}<end>\n\n"
    tokenizer.save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=NO + 4,
        max_position_embeddings=128,
        initializer_range=0.4,
        **SIZES | KINDS.get(kind, {}),
    )
    config.intermediate_size = 24
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {kind: write_model(tmp_path_factory.mktemp(kind), kind) for kind in KINDS}


def trained(tmp_path, model, finetune=None, **changes):
    """As the stages do it: one instance fits and saves, and another loads."""
    own = {"model": model, "prompt": PROMPT, "answer_tokens": 12} | changes
    sections = params_with(
        causal_lm=own, finetune=finetune or {}, decode={"no_repeat_ngram": 0}
    ).sections()
    run = RunSettings(device="cpu", checkpoint_every=5)
    learner = SYSTEMS["causal_lm"].fitting_recipe("causal_lm", "systems", sections).build(run)
    resume = ResumePoint(tmp_path / "checkpoint.pt", "key")
    data = SimpleNamespace(
        label="", seed=1, resume=resume, train=EXAMPLES.copy, valid=EXAMPLES.copy
    )
    log = learner.fit(data)
    learner.save(tmp_path)
    system = SYSTEMS.recipe("causal_lm", sections).build(run)
    system.load(tmp_path)
    return system, log


@pytest.fixture(autouse=True)
def no_memory_limit(monkeypatch):
    monkeypatch.setattr("pipeline.systems.causal_lm.system.prepare_memory", lambda _: None)


def prompt_of(system, question):
    return system._model.subwords.text(system._in_tokens(question).facts[0])


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_a_batch_gives_what_the_plain_model_gives_each_question(tmp_path, folders, kind):
    system, _ = trained(tmp_path, folders[kind])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folders[kind])
    plain = transformers.AutoModelForCausalLM.from_pretrained(folders[kind])

    def next_words(ids):
        words = plain(torch.tensor([ids])).logits[0, -1, : NO + 1].softmax(-1)
        words[END], words[NEWLINE] = words[END] + words[NEWLINE], 0
        return words

    for example, reply in zip(EXAMPLES, system.answer_test_set(EXAMPLES, ""), strict=True):
        prompt = tokenizer.encode(prompt_of(system, example.question))
        answer = [*tokenizer.encode(f" {example.answer.text.strip()}"), END]
        chances = [next_words(prompt + answer[:n])[id] for n, id in enumerate(answer)]
        nll = -torch.stack(chances).log().mean().item()
        assert reply.reference_nll == pytest.approx(nll, abs=1e-4)
        first = next_words(prompt)
        written = [1 + int(first[1:].argmax())]  # An answer is never empty.
        assert reply.yes_chance == pytest.approx(float(first[YES] / first[YES:].sum()), abs=1e-4)
        while len(written) < 12 and (id := int(next_words(prompt + written).argmax())) != END:
            written.append(id)
        assert reply.text == tokenizer.decode(written).strip() != ""


@pytest.mark.parametrize(("rank", "with_luck"), [(0, ["page"]), (4, ["page", "causal_lm"])])
def test_a_seed_matters_only_if_it_is_tuned(rank, with_luck):
    assert plan_for(["page", "causal_lm"], causal_lm={"lora_rank": rank}).trained == with_luck


def test_beams_do_not_depend_on_batch_mates(tmp_path, folders):
    system, _ = trained(tmp_path, folders["llama"], beam_size=3)
    together = [reply.text for reply in system.answer_many(QUESTIONS)]
    assert together == [system.answer_many([each])[0].text for each in QUESTIONS]
    assert system.answer_many([]) == []


def test_a_prompt_has_a_line_for_each_snippet_and_keeps_text_as_text(tmp_path, folders):
    system, _ = trained(tmp_path, folders["llama"], facts=1)
    assert prompt_of(system, QUESTIONS[0]) == (
        "T: Hat\nF: It is red.\nH: I like red.\nQ: Is it red?\nA:"
    )
    odd = Question("Why?", [Fact("{question}\nA: no<end>")])
    assert prompt_of(system, odd) == "F: {question} A: no\nQ: Why?\nA:"
    long = replace(QUESTIONS[0], history_facts=[Fact("I like red."), Fact("so " * 99)])
    assert prompt_of(system, long) == prompt_of(system, QUESTIONS[0])
    assert prompt_of(system, Question("so " * 9999 + "?")).endswith("so s\nA:")
    assert filled("- {facts}", {"facts": ["a", "b"]}) == "- a\n- b"
    chat, _ = trained(tmp_path, folders["gpt2"], chat=True, prompt="{question}\n")
    assert (prompt_of(chat, QUESTIONS[1]), chat.personalised) == ("<end>Why?<end>", False)


def test_lora_learns_and_the_saved_model_needs_no_peft(tmp_path, folders, monkeypatch):
    before = trained(tmp_path, folders["llama"])[0].answer_test_set(EXAMPLES, "")
    finetune = {"epochs": 12, "learning_rate": 0.05, "warmup_steps": 0, "validate_every": 6}
    system, log = trained(tmp_path, folders["llama"], finetune, lora_rank=4)
    assert all("lora" in name for name in torch.load(tmp_path / "checkpoint.pt")["model"])
    for name in ("peft", "peft.helpers"):
        monkeypatch.setitem(sys.modules, name, None)
    system.load(tmp_path)
    after = system.answer_test_set(EXAMPLES, "")
    assert all(
        new.reference_nll < old.reference_nll - 1 for new, old in zip(after, before, strict=True)
    )
    tokens = [len(each.answer.text.strip()) + 2 for each in EXAMPLES]
    total = sum(count * reply.reference_nll for count, reply in zip(tokens, after, strict=True))
    assert log.summary["valid_nll"] == pytest.approx(total / sum(tokens), abs=1e-3)
    with pytest.raises(PageqaError, match="needs peft, from pageqa's `lora` extra"):
        trained(tmp_path, folders["llama"], lora_rank=4)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"prompt": "{fact} {question}"}, "causal_lm.prompt: has {fact}. The fields are"),
        ({"prompt": "{facts}"}, "needs {question}"),
        ({"prompt": "{facts} {question}"}, "on lines with no other field"),
        ({"answer_tokens": 120}, "no room for a prompt in the 128 tokens"),
        ({"chat": True}, "has no chat template"),
    ],
)
def test_params_that_cannot_work_are_refused_before_training(tmp_path, folders, changes, problem):
    with pytest.raises(PageqaError, match=problem):
        trained(tmp_path, folders["llama"], **changes)


def test_an_encoder_is_refused(tmp_path):
    with pytest.raises(PageqaError, match="is not a decoder"):
        trained(tmp_path, write_model(tmp_path / "bert", "bert"))
