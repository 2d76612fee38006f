"""Tables 9 and 11: the topics, and one question answered for several users."""

from pipeline.reporting.results import UNAVAILABLE, Results
from pipeline.reporting.tables import Cell, Figure, Table


def topic_table(results: Results) -> Table | None:
    if not (found := results.analysis["topics"]):
        return None
    rows: list[list[Cell]] = [
        [
            Figure(topic["topic"], 0),
            UNAVAILABLE if topic["users"] is None else Figure(100 * topic["users"], unit="%"),
            Figure(topic["coherence"], 2),
            ", ".join(topic["words"]),
        ]
        for topic in found["topics"]
    ]
    title = f"{results.label_of(found['system'])}'s topics in {results.category}"
    notes = ["Over training users with a history. Coherence is the top words' mean NPMI, -1 to 1."]
    notes += results.without_ids("the share of users is")
    return Table(
        "topics", title, ["Topic", "Users", "Coherence", "Top words"], rows, notes, "Table 9"
    )


def case_table(results: Results) -> Table:
    case = results.analysis["case"]
    rows: list[list[Cell]] = [["", "Question", case["question"]]]
    rows += [["", "Fact", fact] for fact in case["facts"]]
    for number, user in enumerate(case["users"], 1):
        texts = [("History", snippet) for snippet in user["history"]]
        texts.append(("Reference", user["reference"]))
        texts += [(results.label_of(system), answer) for system, answer in user["answers"].items()]
        rows += [[f"User {number}", part, text] for part, text in texts]
    title = f"One {results.category} question, answered for several users"
    rule = "It is the test question with the most answerers who have a history."
    notes = results.without_ids("a comparison of users is") or [rule]
    return Table("case", title, ["For", "Part", "Text"], rows, notes, "Table 11")
