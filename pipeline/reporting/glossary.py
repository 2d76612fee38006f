"""What the tables' names and marks mean, in words."""

from typing import NamedTuple

CONTROL = "Control: "  # It opens the name of a control's row.


class Term(NamedTuple):
    name: str
    meaning: str


def swapped_term(label: str) -> Term:
    return Term(f"{label}, swapped history", f"{label}, given another user's history.")


CONTROLS = {
    "echo": Term("The question", "The question itself, given as the answer."),
    "yes_echo": Term("Yes and the question", "The word yes, then the question."),
    "question_only": Term(
        "A guess from the question",
        "The question as a statement, after a yes or no that is guessed from its words alone.",
    ),
    "constant": Term("One fixed answer", "The training answer that is most like the others."),
    "echo_constant": Term(
        "Question and fixed answer", "The question, then the first half of that fixed answer."
    ),
    "stock": Term("Stock sentences", "One text, built from training sentences to score well."),
    "other_answer": Term(
        "Another person's answer", "Someone else's answer to the question, where there is one."
    ),
    "always_yes": Term("Always yes", "The word yes."),
    "random_fact": Term("A random fact", "One of the facts, drawn at random."),
    "top_history": Term(
        "The user's best snippet", "The snippet of the user's history that best fits the question."
    ),
    "page_swapped": swapped_term("PAGE"),
}
SYSTEMS = {
    "bm25": "The fact that best matches the question, as it stands.",
    "s2sar": "A recurrent model that attends to the question and the facts.",
    "rage": "A convolutional model that draws on words from the facts.",
    "tfmr": "A plain Transformer over the question and the facts.",
    "per_s2sar": "S2SAR, also given the user's history.",
    "per_cvae": "A variational model with a memory of the user's history.",
    "pagen": "A variational model whose latent variable depends on the user.",
    "per_tfmr": "TFMR, also given the user's history.",
    "kobe": "A Transformer that is told which cluster of users this one is in.",
    "page": "The full model, with history, topics and a pointer that copies words.",
    "page_no_phi": "PAGE without the retrieved history.",
    "page_no_ppm": "PAGE without the topics.",
    "page_no_pis": "PAGE without the pointer.",
    "page_no_persona": "PAGE with the pointer, and nothing personal.",
    "page_t5": "PAGE on a pretrained T5.",
    "page_guided": "PAGE, given the facts that the reader chose and the verdict to open with.",
    "causal_lm": "A pretrained language model that continues a prompt of facts and history.",
    "grounded": "Counts and quotes the facts that answer the question, or declines.",
    "grounded_unfitted": "The same, with the published model in place of the trained reader.",
    "llm": "A language model that must cite its facts.",
}
ROUGE = Term(
    "ROUGE",
    "The usual measure of how many words an answer shares with the reference, which is what the "
    "user really wrote. R-1, R-2, R-L and R-Lsum are its forms.",
)
COLUMNS = [
    Term("Answers", "How many test answers the row is over."),
    Term("Posts", "How many posts the user's history has."),
    Term("NLL", "How surprised a model is by the reference, per token. Lower is better."),
    Term("… minus swapped", "With the user's own history, minus with another user's."),
    Term("… minus none", "With the user's own history, minus with no history."),
    Term("Seeds", "How many times the system was trained."),
    Term("… SD", "The standard deviation over seeds."),
    Term("… (paper)", "The figure that Deng et al. published."),
    Term("Coherence", "How often a topic's top words occur together, from -1 to 1."),
]
ORACLE = Term("ORACLE", "The reference itself, scored as a system.")
MARKS = [
    Term(
        "[1.0, 2.0]",
        "A 95% interval: how far the figure could move with other test questions and, where "
        "there are several seeds, with others of those.",
    ),
    Term("†", "Significantly better than the column's best baseline. It says nothing of controls."),
    Term("p ≤ …", "The lowest p-value that this number of resamples can show."),
    Term("‡", "A difference that is significant, at p < 0.05."),
    Term("Bold", "The best system in its column. Controls do not compete."),
    Term("–", "Not defined for this system or this data."),
    Term(
        "Overlapping intervals",
        "Two systems can differ significantly though their intervals overlap. Most of each "
        "interval comes from some questions being easier than others. The tests are paired: they "
        "compare the systems on the same questions, where that cancels out.",
    ),
]


def readable(cell: str) -> str:
    """A control's row name in words. Any other text stays as it is."""
    term = CONTROLS.get(cell.removeprefix(CONTROL)) if cell.startswith(CONTROL) else None
    if term is None:
        return cell
    return CONTROL + (term.name if term.name.startswith("PAGE") else term.name.lower())
