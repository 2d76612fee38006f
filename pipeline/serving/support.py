"""Whether the facts bear out the answer of a system that does not check its own."""

from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from pipeline.cross_encoder import CrossEncoder
from pipeline.grounding.attributes import in_words
from pipeline.grounding.check import Checker, verdict_fits
from pipeline.grounding.claims import claims_of
from pipeline.grounding.default_models import CHECKER
from pipeline.grounding.verdicts import opening_verdict
from pipeline.systems.messages import Question, Reply


class SupportCheck:
    def __init__(self, device: str) -> None:
        self._device = device

    def is_supported(self, question: Question, reply: Reply) -> bool:
        """Each claim must be borne out, by a cited fact if there are any."""
        if reply.abstained or reply.checked:
            return not reply.abstained
        places = reply.citations or range(len(question.facts))
        facts = [in_words(question.product_facts[at]) for at in places]
        claims = claims_of(reply.text)
        if not claims:
            return False
        verdict = reply.verdict or opening_verdict(reply.text)
        return verdict_fits(question.text, verdict, claims) and all(
            any(self._checker.bears_out(fact, claim) for fact in facts) for claim in claims
        )

    @cached_property
    def _checker(self) -> Checker:
        """With the entailment model if it is on this machine. Nothing is downloaded for it."""
        if not find_spec("transformers"):
            return Checker(None)
        from huggingface_hub import try_to_load_from_cache

        weights = try_to_load_from_cache(CHECKER, "model.safetensors")
        if not isinstance(weights, str):
            return Checker(None)
        return Checker(CrossEncoder(str(Path(weights).parent), "the check", self._device))
