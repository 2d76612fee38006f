"""Which of a file's columns is which."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from pipeline.corpus.tables.layouts import Layout
from pipeline.errors import PageqaError, print_note
from pipeline.text.words import name_key

# For a column that is not mapped, and is not there under its own name.
OTHER_NAMES = {
    "id": "review_id|answer_id|post_id",
    "brand": "brands|vendor|manufacturer",
    "category": "categories|category_path|product_category",
    "rating": "stars|star_rating",
    "url": "review_url|answer_url|product_url|link|permalink",
    "title": "review_title|headline",
    "variant": "variant_title|variant_name",
    "reply": "shop_reply|store_reply|owner_response",
    "sku": "variant_sku",
    "term": "word|terms|keyword",
    "synonym": "synonyms",
}
# No param maps these. They tell of the rows around.
CONTEXT = ("order", "comment_parent", "guest")
# Few tables have these, so their absence is not worth a note.
RARE = ("pros", "cons", "variant", "status", "reply", "sku", "parent_asin", *CONTEXT)
MOST_OPTIONS, OPTION_PARTS = 20, ("value", "name", "visible")
# A row has a cell for each of several such columns, under one of these and the column's name.
MARK, OTHER_ID, OPTION = "mark:", "id:", "option:"


class MissingColumnError(PageqaError):
    pass


class Header:
    """The columns that one table may have, and what the file calls them."""

    def __init__(
        self,
        names: Mapping[str, str | None],
        required: Iterable[str],
        param: str | None,
        layouts: Sequence[Layout] = (),
        is_mark: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """`param` is where a user can map the columns, if they can. A mark says what is public."""
        self._param, self._layouts, self._is_mark = param, layouts, is_mark
        self._required = set(required)
        self._names = {column: name for column, name in names.items() if name}
        # A column that the user has mapped is meant to be there.
        self._needed = {*self._required, *(key for key, name in self._names.items() if name != key)}
        self.names = [*self._names.values(), *(name for each in layouts for name in each.names)]
        self._keys = set(map(name_key, self.names))
        self.layout: Layout | None = None  # Known once `positions` has seen the file's.

    @property
    def is_configurable(self) -> bool:
        return self._param is not None

    def matches(self, found: list[str]) -> int:
        return len(self._keys.intersection(map(name_key, found)))

    def positions(self, found: list[str], path: Path) -> dict[str, int]:
        """The index of each column among the names that were `found` in the file."""
        keys = list(map(name_key, found))
        fitting = (each for each in self._layouts if each.fits(keys))
        self.layout = (
            None if set(map(name_key, self._required)) <= set(keys) else next(fitting, None)
        )
        positions = {}
        for column, names in self._candidates().items():
            if name := next((each for each in names if name_key(each) in keys), None):
                if keys.count(name_key(name)) > 1:
                    raise PageqaError(f"{path} has two columns named {name}")
                positions[column] = keys.index(name_key(name))
        if missing := self._needed - positions.keys():
            column = min(missing)
            advice = f"Set {self._param}.{column} to one of" if self._param else "It has"
            raise MissingColumnError(
                f"{path} has no column named {self._names.get(column, column)}. "
                f"{advice} {found!r:.500}."
            )
        status = positions.pop("status", None)
        for place, key in enumerate(keys):
            if place == status or (key != "status" and self._is_mark(key)):
                positions[MARK + key] = place
        used = set(positions.values())
        unused = [name for index, name in enumerate(found) if name and index not in used]
        absent = [each for each in self._names if each not in (*positions, *RARE)]
        # In a faq, each answer would otherwise be for all products.
        if "asin" in absent and unused and self._param:
            raise MissingColumnError(
                f"{path} has no column named asin. Set {self._param}.asin to one of "
                f"{unused!r:.500} or, if every row is for all products, to nothing."
            )
        if self.layout:
            print_note(f"{path} is read as an export of {self.layout.name}.")
        elif unused and absent and self._param:
            print_note(
                f"{path} has no {', '.join(absent)}, and {unused!r:.500} went unused. "
                f"Map columns under {self._param}."
            )
        return positions

    def names_in_file(self, found: list[str], path: Path) -> dict[str, str]:
        return {column: found[index] for column, index in self.positions(found, path).items()}

    def _candidates(self) -> dict[str, list[str]]:
        """A mapped name is the only one. Otherwise a layout's come before ours."""
        layout, candidates = self.layout, {}
        for column, name in self._names.items():
            theirs = layout.columns.get(column, "").split("|") if layout else []
            usual = [*theirs, name, *OTHER_NAMES.get(column, "").split("|")]
            candidates[column] = list(filter(None, usual)) if name == column else [name]
        if layout:
            candidates |= {OTHER_ID + name: [name] for name in layout.other_ids.split("|") if name}
            for number in range(1, MOST_OPTIONS + 1) if layout.options else ():
                for part, name in zip(OPTION_PARTS, layout.options.split("|"), strict=False):
                    candidates[f"{OPTION}{number} {part}"] = [name.format(number)]
        return candidates
