"""Systems whose scores should not be taken at their word."""

import pandas as pd

from pipeline.grounding.degeneration import is_degenerate

DEGENERATE_SHARE = 0.2


def warnings_of(answers: pd.DataFrame) -> dict[str, str]:
    """By system, for those of which any seed is undertrained or degenerate."""
    found: dict[str, str] = {}
    for (system, _), run in answers[answers["history"] == "own"].groupby(["system", "seed"]):
        reasons = [reason for reason in run["warning"].dropna().unique() if reason]
        written = run.loc[run["answer"] != "", "answer"]
        share = sum(map(is_degenerate, written)) / len(run)
        if share >= DEGENERATE_SHARE:
            reasons.append(f"degenerate, as {share:.0%} of its answers stutter or hold no word")
        if reasons:
            found.setdefault(system, ", and ".join(reasons))
    return found
