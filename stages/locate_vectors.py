"""Link to the file that `evaluate.vectors` names, if any, so that DVC sees it change."""

from importlib.util import find_spec

from pipeline.errors import PageqaError
from pipeline.evaluation.params import FITTED, SPACY, EvaluateParams
from pipeline.io.files import staged_folder, write_json
from pipeline.layout import ORIGIN, WORD_VECTORS, in_project
from pipeline.params import load_section
from stages.common import run


def main() -> None:
    choice = load_section("evaluate", EvaluateParams).vectors
    with staged_folder(WORD_VECTORS) as folder:
        if choice.startswith(SPACY):
            package = choice.removeprefix(SPACY).strip()
            if not package.isidentifier() or not find_spec(package):
                raise PageqaError(f"evaluate.vectors: the spaCy package {package} is not installed")
            origin = {"package": package}
        elif choice == FITTED:
            origin = {}
        elif (path := in_project(choice)).is_file():
            (folder / path.name).symlink_to(path.resolve())
            origin = {"file": path.name}
        else:
            raise PageqaError(
                f"evaluate.vectors: {choice} is not a file, `{FITTED}`, or `{SPACY}PACKAGE`"
            )
        write_json(folder / ORIGIN, origin)


if __name__ == "__main__":
    run(main)
