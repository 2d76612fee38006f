"""Fail unless the demo shows a working PAGE. The margins allow for other machines' rounding."""

import json
import sys
from pathlib import Path

from pipeline.corpus.demo.phrases import ASPECTS


def main() -> None:
    scores = json.loads(Path("metrics/Demo/scores.json").read_bytes())
    training = json.loads(Path("metrics/Demo/training/page.json").read_bytes())
    rouge = {system: figures["rougeL"] for system, figures in scores.items()}
    claims = {
        "PAGE beats TFMR by 8 points of ROUGE-L": rouge["page"] > rouge["tfmr"] + 8,
        "PAGE beats itself without history by 4": rouge["page"] > rouge["page_no_phi"] + 4,
        "TFMR beats the constant answer": rouge["tfmr"] > rouge["constant"],
        "nothing scores near 100, as a leak would": max(rouge.values()) < 80,
        "the topics have not merged": training["topics_in_use"] >= len(ASPECTS) - 1,
    }
    if failed := [claim for claim, holds in claims.items() if not holds]:
        sys.exit("\n  ".join(["The demo no longer shows that:", *failed]))
    print("The demo shows a working PAGE.")


if __name__ == "__main__":
    main()
