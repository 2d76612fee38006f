"""Made-up files in the layout of ePQA and hetPQA."""

from pipeline.io.delimited import write_csv

EPQA = ["qid", "question", "ASIN", "candidate", "source", "qa_pair_id", "title", "label", "answer"]


def epqa_rows(numbers):
    """Two questions share a product. Every fifth has no answer, and every third is a no."""
    for number in numbers:
        label = 0 if number % 5 == 0 else 2
        said = f"it does {'not ' * (number % 3 == 0)}fit model {number}."
        written = f"{'Yes' if number % 3 else 'No'}. A customer says that {said}" if label else ""
        candidates = [
            ('color:  { value:"N/A" }', "attribute", 0, ""),
            (said if label else "it came late.", "review", label, written),
            (f"sorry, no idea. Question: is box {number} red? ", "cqa", 0, ""),
        ]
        for text, source, *judged in candidates:
            yield [
                number,
                f"does it fit model {number}?",
                f"P{number // 2}",
                text,
                source,
                0,
                "A",
                *judged,
            ]


def write_labelled(folder, questions=30, whole=False):
    (folder / "ePQA").mkdir(parents=True)
    parts = {"dev": range(questions)}
    if whole:
        parts |= {"train": range(100, 111), "test": range(111, 120)}
    for name, numbers in parts.items():
        write_csv(folder / f"ePQA/{name}.csv", [EPQA, *epqa_rows(numbers)])
    (folder / "hetPQA/answer_generation").mkdir(parents=True)
    for name in ("train", "dev"):
        lines = ["ASIN\tquestion\tcandidate\tanswer\tsource"]
        lines += [
            f"{asin}\thow big is {name} {asin}?\tit is 2 feet.\ttwo feet.\tDesc"
            for asin in ("P0", "T1", "T2")
        ]
        (folder / f"hetPQA/answer_generation/{name}.csv").write_text("\n".join(lines))
    return folder
