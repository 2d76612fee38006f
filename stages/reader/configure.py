"""Check the params, and write the digests of each stage's code."""

from pipeline.config import load_params
from pipeline.layout import READER_PIPELINE, READER_SETTINGS
from pipeline.retrieval.registry import RETRIEVERS
from stages.common import run
from stages.settings import write_settings


def main() -> None:
    sections = load_params().sections()
    # They are loaded by name, so no stage's imports show their code.
    retrievers = [RETRIEVERS.recipe(name, sections) for name in ("bm25", "semantic")]
    settings = {READER_SETTINGS / "retrievers.json": retrievers}
    write_settings(READER_PIPELINE, READER_SETTINGS, settings)


if __name__ == "__main__":
    run(main)
