"""Learn a store's default weights from the design queries."""

from pipeline.io.files import staged, write_json
from pipeline.layout import TypedPaths
from pipeline.search.hybrid.weights import Example
from pipeline.search.typed.fitting import examples_of, learn_defaults
from pipeline.search.typed.queries import by_category
from pipeline.store.searching import StoreFinder
from stages.common import run


def main() -> None:
    examples: list[Example] = []
    for category, queries in by_category().items():
        with StoreFinder(TypedPaths.stores / category).current() as hybrid:
            examples += examples_of(hybrid, queries)
    with staged(TypedPaths.weights) as draft:
        write_json(draft, learn_defaults(examples))


if __name__ == "__main__":
    run(main)
