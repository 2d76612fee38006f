"""The share of an answer's claims that its evidence entails, with every number and unit there."""

from functools import cached_property
from statistics import fmean

from pipeline.evaluation.metrics.base import Background, Metric, Prediction
from pipeline.evaluation.params import EvaluateParams
from pipeline.facts import Fact, facts_of
from pipeline.grounding.attributes import in_words
from pipeline.grounding.check import entails, has_quantities, is_repeated
from pipeline.grounding.claims import claims_of
from pipeline.grounding.words import content_stems
from pipeline.layout import in_project
from pipeline.params import Section
from pipeline.text.cross_encoder import CrossEncoder

FACTS_READ = 2  # For each claim: those that share the most words with it.


class Faithfulness(Metric):
    class Params(Section):
        evaluate: EvaluateParams

    def __init__(self, params: Params, background: Background) -> None:
        super().__init__(params, background)
        self.is_available = bool(params.evaluate.faithfulness_model)

    def score(self, prediction: Prediction) -> float | None:
        """The evidence is what the answer cites or, if it cites nothing, all of its facts."""
        claims = [] if prediction.abstained else claims_of(prediction.text)
        given = list(map(in_words, facts_of(prediction.example)))
        facts = [given[place] for place in prediction.citations] or given
        return fmean(self._is_entailed(claim, facts) for claim in claims) if claims else None

    def _is_entailed(self, claim: str, facts: list[Fact]) -> bool:
        if any(is_repeated(fact, claim) for fact in facts):
            return True
        said = content_stems(claim)
        shared = {each: len(said & content_stems(each.in_full)) for each in facts}
        possible = [each for each in shared if shared[each] and has_quantities(each, claim)]
        nearest = sorted(possible, key=lambda each: -shared[each])[:FACTS_READ]
        return any(entails(self._model, fact, claim) for fact in nearest)

    @cached_property
    def _model(self) -> CrossEncoder:
        name, device = self.params.evaluate.faithfulness_model, self.background.device
        return CrossEncoder(name, "evaluate.faithfulness_model", device, in_project("."))
