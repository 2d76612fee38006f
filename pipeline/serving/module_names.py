"""A pickle names its classes as `pipeline.…`, but outside the stages this code has other names."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

LIBRARY = "pipeline"
_RUNNING_AS = __name__.removesuffix(".serving.module_names")


@contextmanager
def names_as_in_training() -> Iterator[None]:
    """For a moment only, as the caller may have a `pipeline` module of their own."""
    ours = {
        LIBRARY + name.removeprefix(_RUNNING_AS): module
        for name, module in list(sys.modules.items())
        if name == _RUNNING_AS or name.startswith(f"{_RUNNING_AS}.")
    }
    before = {name: sys.modules[name] for name in ours if name in sys.modules}
    sys.modules.update(ours)
    try:
        yield
    finally:
        for name in ours.keys() - before.keys():
            del sys.modules[name]
        sys.modules.update(before)
