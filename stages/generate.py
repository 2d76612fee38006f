"""Write one system's answers to the test questions, and its topics."""

import pyarrow.parquet as pq

from pipeline.io.files import read_json, staged, write_json
from pipeline.layout import Paths, answering_recipe, is_wanted
from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.systems.answer_tables import ANSWERS, answer_test_sets
from pipeline.systems.base import System
from pipeline.training.params import RunSettings
from stages.common import run


def main(category: str, system: str, seed: int) -> None:
    paths, name = Paths(category), f"{system}-{seed}"
    answers, topics = ANSWERS.empty_table(), {}
    if read_json(is_wanted(name)):
        settings = load_section("run", RunSettings)
        trained: System = Recipe.read(answering_recipe(system)).build(settings)
        trained.load(paths.model(name))
        topics = trained.describe_topics(paths)  # First, as answering loads each fold's model.
        answers = answer_test_sets(trained, name, paths)
    with staged(paths.answers(name)) as answers_file, staged(paths.topics(name)) as topics_file:
        pq.write_table(answers, answers_file)
        write_json(topics_file, topics)


if __name__ == "__main__":
    run(main)
