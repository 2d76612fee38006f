"""PAGE as the paper writes it: one example, no padding, no cache, and every tensor built.

It borrows a model's weights, and nothing of its code.
"""

import math

import torch

from pipeline.dataset.vocabulary import BOS, FIRST_WORD, UNK


def embed(model, ids):
    size = model.settings.hidden_size
    words = model.embedding.weight[[id if id < model.vocab_size else UNK for id in ids]]
    angles = torch.tensor(
        [[at / 10_000 ** (2 * i / size) for i in range(size // 2)] for at in range(len(ids))]
    )
    return words * math.sqrt(size) + torch.cat([angles.sin(), angles.cos()], 1)


def multi_head(block, query, key, value, causal=False):
    heads = []
    for q, k, v in zip(*(x.chunk(block.heads, 1) for x in (query, key, value)), strict=True):
        scores = q @ k.T / math.sqrt(q.shape[1])
        if causal:
            scores = scores.masked_fill(torch.ones_like(scores).triu(1).bool(), -math.inf)
        heads.append(scores.softmax(1) @ v)
    return block.output(torch.cat(heads, 1))


def self_attention(block, x, causal=False):
    return x + multi_head(block, *block.project(block.norm(x)).chunk(3, 1), causal)


def feed_forward(block, x):
    return x + block.output(block.expand(block.norm(x)).relu())


def encode(model, ids):
    x = embed(model, ids)
    for layer in model.encoder.layers:
        x = feed_forward(layer.feed_forward, self_attention(layer.attention, x))  # Eqs. 1-2
    return model.encoder.norm(x)


def bi_attention(block, o_f, o_q):
    omega = block.similarity.flatten()
    u = torch.stack(
        [torch.stack([omega @ torch.cat([q, f, q * f]) for f in o_f]) for q in o_q]
    )  # 3
    attended_q = u.softmax(0).T @ o_q  # Eqs. 4, 6
    attended_f = u.max(0).values.softmax(0) @ o_f  # Eqs. 5, 7
    return block.merge(torch.cat([o_f, attended_q, o_f * attended_q, o_f * attended_f], 1))  # 8


def preferences(model, example, noise):
    part, settings = model.topic_model, model.settings
    d = torch.zeros(model.bow_size, dtype=part.embeddings.dtype)
    d[example.bow_words] = torch.tensor(example.bow_counts, dtype=d.dtype)
    t = part.embeddings
    shared = model.embedding.weight[FIRST_WORD:][: model.bow_size]
    is_shared = settings.topic_vectors == "shared" and not settings.topics_first
    v = shared if is_shared else model.topic_vectors
    noise = 0 if settings.topics_first else noise
    v = v * math.sqrt(settings.hidden_size)
    mu, log_variance = part.gaussian(part.infer((1 + d).log())).chunk(2)  # Eqs. 17-18
    sigma = log_variance.exp().sqrt()
    theta = part.to_topics(mu + noise * sigma).softmax(0)  # Eqs. 19-20
    d_prime = theta @ (t @ v.T + part.background).softmax(1)  # Eqs. 24-25
    normal = torch.distributions.Normal
    kl = torch.distributions.kl_divergence(normal(mu, sigma), normal(0, 1)).sum()
    loss = -(d * d_prime.log()).sum() + kl  # Eq. 30
    m_t, m_p = theta[:, None] * t, d_prime[:, None] * v  # Eqs. 26-27
    if settings.normalise_topics:
        m_t = m_t / m_t.norm() * math.sqrt(settings.hidden_size)
    if settings.persona_keys == "plain":
        m_p = shared * math.sqrt(settings.hidden_size)
    if not example.bow_words:
        return m_t[:0], m_p, d_prime[:0], 0
    return m_t, m_p, d_prime, 0 if settings.topics_first else loss


def distributions(model, example, prefix, noise=0):
    """P and γ_v P_v at each position of [BOS, *prefix], the topic loss, and the copyable ids."""
    parts, settings = model.parts, model.settings
    evidence = {
        "none": [example.facts],
        "as_facts": [example.facts + example.history],
        "memory": [example.facts, example.history],
    }[parts.history]
    o_q = encode(model, example.question)
    memories, words = [o_q], [example.question]
    for block, snippets in zip(model.bi_attention, evidence, strict=True):
        encoded = [bi_attention(block, encode(model, snippet), o_q) for snippet in snippets]
        memories.append(torch.cat([o_q[:0], *encoded]))  # Eqs. 14-16
        words.append([id for snippet in snippets for id in snippet])
    sources = [(memory, ids, 0) for memory, ids in zip(memories, words, strict=True)]
    topic_loss = 0
    if parts.topics:
        m_t, m_p, d_prime, topic_loss = preferences(model, example, noise)
        memories.append(m_t)
        kept = d_prime.argsort(descending=True)
        if settings.pointer_attention == "additive":
            kept = kept[: settings.persona_words]
        has_prior = settings.persona_prior or settings.persona_keys == "plain"
        prior = d_prime[kept].log() if has_prior else 0
        sources.append((m_p[kept], (kept + FIRST_WORD).tolist(), prior))

    s = embed(model, [BOS, *prefix])
    for layer in model.decoder.layers:
        s = self_attention(layer.attention, s, causal=True)  # Eq. 9
        for block, memory in zip(layer.readers, memories, strict=True):  # Eqs. 10-11, 31-32
            s = s + multi_head(
                block, block.query(block.norm(s)), *block.key_value(memory).chunk(2, 1)
            )
        s = feed_forward(layer.feed_forward, s)  # Eqs. 12, 33
    s = model.decoder.norm(s)
    p_v = model.output(s).softmax(1)  # Eq. 13
    if not parts.pointer:
        return p_v, p_v, topic_loss, set()

    size = model.vocab_size + len(example.unknown)
    p_all, contexts = [torch.cat([p_v, p_v.new_zeros(len(s), size - model.vocab_size)], 1)], []
    for scorer, (memory, ids, prior) in zip(model.pointer.scorers, sources, strict=True):
        if settings.pointer_attention == "additive":  # Eqs. 34-37
            scores = scorer.weigh((scorer.key(memory) + scorer.query(s)[:, None]).tanh())[..., 0]
        else:
            scores = scorer.query(s) @ memory.T / math.sqrt(settings.hidden_size)
        alpha = (scores + prior).softmax(1)
        contexts.append(alpha @ memory)  # Eqs. 38-39
        p_all.append(alpha @ torch.eye(size, dtype=s.dtype)[ids])  # Eqs. 40-41
    closed = torch.tensor([False, *(not ids for _, ids, _ in sources)])
    gate = model.pointer.gate(torch.cat([s, *contexts], 1))
    gamma = gate.masked_fill(closed, -math.inf).softmax(1)  # Eq. 43
    p = (torch.stack(p_all, 2) * gamma[:, None]).sum(2)  # Eq. 44
    smoothed = gamma[:, :1] * p_v if settings.smooth_gate else p_v
    return p, smoothed, topic_loss, {id for ids in words for id in ids}


def losses(model, example, noise=0):
    """The example's terms of Eq. 47 but for R, and its NLL."""
    p, generated, topic_loss, copyable = distributions(model, example, example.answer[:-1], noise)
    gold = [id if id < model.vocab_size or id in copyable else UNK for id in example.answer]
    nll = -p[range(len(gold)), gold].log().sum()  # Eq. 45
    smoothing = model.settings.label_smoothing
    answer_loss = (1 - smoothing) * nll - smoothing * generated.log().mean(1).sum()
    return answer_loss + model.settings.topic_loss_weight * topic_loss, nll


def penalty(model):
    if not model.parts.topics or model.settings.topics_first:
        return 0
    t, settings = model.topic_model.embeddings, model.settings
    r = (t @ t.T - torch.eye(len(t))).square().sum().sqrt()  # Eq. 46
    return settings.topic_loss_weight * settings.orthogonality_weight * r
