"""Which params a model's class reads, found in its source so that torch need not be loaded."""

import ast
from functools import cache
from pathlib import Path

PACKAGE = "pipeline.models."
Place = tuple[str, str]  # A module below this package, and a name in it.


@cache
def attributes_named(start: Place) -> frozenset[str]:
    """Of anything but `self`: by a class, or any class or function of this package that it uses.

    A param that is reached in another way is not given to the model, and reading it is an error.
    """
    attributes, seen, waiting = set(), set(), [start]
    while waiting:
        module, name = place = waiting.pop()
        definition = _definitions(module).get(name)
        if place in seen or not definition:
            continue
        seen.add(place)
        if isinstance(definition, tuple):
            waiting.append(definition)
            continue
        for node in ast.walk(definition):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") != "self":
                attributes.add(node.attr)
            elif isinstance(node, ast.Name) and node.id != "ModelSettings":
                waiting.append((module, node.id))
    return frozenset(attributes)


@cache
def _definitions(module: str) -> dict[str, ast.stmt | Place]:
    """Its classes and functions, and where each name that it imports comes from."""
    path = Path(__file__).parent.joinpath(*module.split(".")).with_suffix(".py")
    try:
        statements = ast.parse(path.read_bytes()).body
    except (OSError, SyntaxError):
        return {}  # The import graph reports these.
    found: dict[str, ast.stmt | Place] = {}
    for node in statements:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            found[node.name] = node
        elif isinstance(node, ast.ImportFrom) and node.module:
            if node.level:
                origin = ".".join([*module.split(".")[: -node.level], node.module])
            else:
                origin = node.module.partition(PACKAGE)[2]
            if origin:
                found |= {each.asname or each.name: (origin, each.name) for each in node.names}
    return found
