"""Fail unless the demo shows a working PAGE. The margins allow for other machines' rounding."""

import sys
from pathlib import Path

from pipeline.corpus.demo.phrases import ASPECTS
from pipeline.files import read_json

RECOVERED_WORDS = 6  # Of a topic's top ten, so that no topic can count for two aspects.
LEAST_ASPECTS = 4  # Of five. On some seeds, two end up sharing a topic.


def main() -> None:
    analysis = read_json(Path("artifacts/Demo/analysis.json"))
    scores = read_json(Path("metrics/Demo/scores.json"))
    rouge = {system: found["rougeL"] for system, found in scores.items() if "rougeL" in found}
    claims = {
        "TFMR beats the constant answer": rouge["tfmr"] > rouge["constant"],
        "nothing scores near 100, as a leak would": max(rouge.values()) < 80,
    }
    for rival, margin in {"tfmr": 8, "page_swapped": 8, "page_no_phi": 4}.items():
        gain = analysis["contrasts"][rival]["rougeL"]
        claim = f"PAGE beats {rival} by {margin} points of ROUGE-L, at p < 0.01"
        claims[claim] = gain["mean"] > margin and gain["p"] < 0.01
    topics = [
        set(topic["words"]) for topic in analysis["topics"]["topics"] if topic["users"] > 0.05
    ]
    recovered = [
        aspect
        for aspect, (nouns, adjectives) in ASPECTS.items()
        if any(len(words & {*nouns, *adjectives}) >= RECOVERED_WORDS for words in topics)
    ]
    print(f"The topics recover {len(recovered)} of {len(ASPECTS)} aspects: {', '.join(recovered)}.")
    claims[f"the topics recover {LEAST_ASPECTS} planted aspects"] = len(recovered) >= LEAST_ASPECTS
    if failed := [claim for claim, holds in claims.items() if not holds]:
        sys.exit("\n  ".join(["The demo no longer shows that:", *failed]))
    print("The demo shows a working PAGE.")


if __name__ == "__main__":
    main()
