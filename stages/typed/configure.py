"""Write the digests of each stage's code."""

from pipeline.layout import TYPED_PIPELINE, TYPED_SETTINGS
from stages.common import run
from stages.settings import write_settings


def main() -> None:
    write_settings(TYPED_PIPELINE, TYPED_SETTINGS, {})


if __name__ == "__main__":
    run(main)
