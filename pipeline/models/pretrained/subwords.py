"""A language model's tokens, under this project's ids.

Its own ids follow our special ones, so that PAGE's trainer and beam search serve it too. An answer
is one line: a line break and each of the model's special tokens all stand for our EOS.
"""

import re
from typing import Any

from pipeline.dataset.vocabulary import EOS, FIRST_WORD


class Subwords:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer, self.has_chat_template = tokenizer, bool(tokenizer.chat_template)
        added = tokenizer.added_tokens_decoder.items()
        special = {id: token.content for id, token in added if token.special}
        self._special = re.compile("|".join(map(re.escape, special.values())) or r"\n")
        self._start = [id for id in tokenizer.encode("")[:1] if id == tokenizer.bos_token_id]
        texts = tokenizer.decode([[id] for id in range(len(tokenizer))])
        # These three hold the model's own ids.
        self.ends = [id for id, text in enumerate(texts) if id in special or "\n" in text]
        self.yes, self.no = (
            [id for id, text in enumerate(texts) if text.strip().lower() == word]
            for word in ("yes", "no")
        )

    def plain(self, text: str) -> str:
        """So that a review can neither start a line of the prompt nor end a turn."""
        return " ".join(self._special.sub(" ", text.encode(errors="replace").decode()).split())

    def ids(self, prompt: str, answer: str, as_chat: bool) -> tuple[list[int], list[int]]:
        """They are split together, as a word's first token depends on what is before it."""
        start, gap = self._start, " "
        if as_chat:
            turns = [{"role": "user", "content": prompt}]
            prompt = self.tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True
            )
            start, gap = [], "" if prompt[-1].isspace() else " "
        texts = [prompt, f"{prompt}{gap}{self.plain(answer)}" if answer else prompt]
        alone, whole = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        return _ours(start + alone), [*_ours(whole[len(alone) :]), EOS]

    def text(self, ids: list[int]) -> str:
        return self.tokenizer.decode([id - FIRST_WORD for id in ids]).strip()


def _ours(ids: list[int]) -> list[int]:
    return [id + FIRST_WORD for id in ids]
