"""Fail unless the demo shows both pipelines working. Margins allow for other machines' rounding."""

import sys
from pathlib import Path

from pipeline.corpus.demo.phrases import ASPECTS
from pipeline.io.files import read_json
from pipeline.search.registry import SYSTEMS

RECOVERED_WORDS = 6  # Of a topic's top ten, so that no topic can count for two aspects.


def page_claims() -> dict[str, bool]:
    analysis = read_json(Path("artifacts/Demo/analysis.json"))
    scores = read_json(Path("metrics/Demo/scores.json"))
    rouge = {system: found["rougeL"] for system, found in scores.items() if "rougeL" in found}
    claims = {
        "TFMR beats the constant answer": rouge["tfmr"] > rouge["constant"],
        "PAGE's verdicts beat always saying yes": scores["page"]["verdict_accuracy"] > 0.7,
        "nothing scores near 100, as a leak would": max(rouge.values()) < 80,
    }
    for rival, margin in {"tfmr": 8, "page_swapped": 8, "page_no_phi": 4, "page_no_ppm": 2}.items():
        gain = analysis["contrasts"][rival]["rougeL"]
        claim = f"PAGE beats {rival} by {margin} points of ROUGE-L, at p < 0.01"
        claims[claim] = gain["mean"] > margin and gain["p"] < 0.01
    gate = read_json(Path("metrics/Demo/training/page-1.json"))["persona_gate"]
    claims["PAGE draws on the persona words"] = gate > 0.03
    topics = [
        set(topic["words"]) for topic in analysis["topics"]["topics"] if topic["users"] > 0.05
    ]
    recovered = [
        aspect
        for aspect, (nouns, adjectives) in ASPECTS.items()
        if any(len(words & {*nouns, *adjectives}) >= RECOVERED_WORDS for words in topics)
    ]
    print(f"The topics recover {len(recovered)} of {len(ASPECTS)} aspects: {', '.join(recovered)}.")
    claims["the topics recover every planted aspect"] = len(recovered) == len(ASPECTS)
    return claims


def search_claims() -> dict[str, bool]:
    folder = Path("metrics/search/Demo")
    precision = {name: found["map"] for name, found in read_json(folder / "scores.json").items()}
    claims = {
        f"{name} has five times popularity's MAP": precision[name] > 5 * precision["popularity"]
        for name in SYSTEMS
    }
    for name in ("drem", "drem_hgn", "hybrid"):
        # Overlap knows all that the query tells, so only the user's taste can beat it.
        claims[f"{name} has twice overlap's MAP"] = precision[name] > 2 * precision["overlap"]
    fidelity = read_json(folder / "fidelity.json")
    paths, shares, hybrid = (fidelity[name] for name in ("drem", "drem_hgn", "hybrid"))
    return claims | {
        "hybrid owes its lead to the user": precision["hybrid"] > 2 * precision["hybrid_no_user"],
        "its cited purchases matter more than random ones": hybrid["fall"] > hybrid["random_fall"],
        "no MAP is near 1, as a leak's would be": max(precision.values()) < 0.8,
        "DREM's links are truer than random ones": paths["both_have"] > paths["random_both_have"],
        "DREM-HGN's entities matter more than random ones": shares["fall"] > shares["random_fall"],
        "and they move the item more often": shares["displaced"] > shares["random_displaced"],
    }


def main() -> None:
    claims = page_claims() | search_claims()
    if failed := [claim for claim, holds in claims.items() if not holds]:
        sys.exit("\n  ".join(["The demo no longer shows that:", *failed]))
    print("The demo shows a working PAGE and a working search.")


if __name__ == "__main__":
    main()
