"""From a system's examples to a generator's."""

from collections.abc import Sequence

from pipeline.dataset import vectors
from pipeline.dataset.vectorize import Vectorizer
from pipeline.systems.messages import Example


def vectorized(
    examples: Sequence[Example], vectorizer: Vectorizer, with_texts: bool = False
) -> list[vectors.Example]:
    """Each one's id is its place in the list."""
    rows = (
        {
            "example_id": str(place),
            "question": question.text,
            "question_tokens": question.tokens,
            "answer": answer.text,
            "answer_tokens": answer.tokens,
            "facts": question.facts,
            "facts_tokens": [fact.tokens for fact in question.product_facts],
            "history": question.history,
            "history_tokens": [fact.tokens for fact in question.history_facts],
            "topic_tokens": question.topic_tokens,
        }
        for place, (question, answer, _) in enumerate(examples)
    )
    return [vectorizer.example(row, with_texts) for row in rows]
