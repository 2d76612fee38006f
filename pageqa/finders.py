"""Opening a project's search model, or a store, as a function from a query to its results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pageqa.folders import Project
from pageqa.source import RUNNING_CODE
from pipeline.errors import PageqaError
from pipeline.layout import EXPORT_CONFIG, PROVENANCE, SEARCH_PIPELINE
from pipeline.params import PARAMS, parse_section
from pipeline.search.hybrid.finder import find
from pipeline.search.hybrid.storage import WHOLE, load_hybrid
from pipeline.search.params import SearchParams
from pipeline.search.registry import SEARCHING, SYSTEMS
from pipeline.search.results import Results
from pipeline.store.reading import Store, is_store
from pipeline.store.searching import StoreFinder
from pipeline.tracking.freshness import TrainedWith

Find = Callable[[str, str | None, int], Results]  # From a query, a user and how many products.


def open_finder(path: Path, category: str | None, system: str | None, device: str) -> Find:
    if is_store(path):
        if system not in (None, "hybrid"):
            raise PageqaError(f"a store is searched with hybrid, not {system!r:.60}")
        return StoreFinder(Store(path).folder)
    if (path / EXPORT_CONFIG).is_file() and not (path / PARAMS).is_file():
        raise PageqaError(f"{path} is an exported model. Search needs a project or a store.")

    project = Project(path, category)
    if system is None:
        params = parse_section(SearchParams, project.params.search, path / PARAMS, "search")
        # A project that does not train its default uses the last listed system that can search.
        able = [name for name in params.systems if name in SEARCHING]
        system = params.default_system if params.default_system in able or not able else able[-1]
    model, benchmark = _trained(project, system), project.benchmark()
    if SYSTEMS[system].is_hybrid:
        has_drem_hgn = project.search_paths.trained("drem_hgn") is not None
        drem_hgn = _trained(project, "drem_hgn") if has_drem_hgn else None
        return partial(find, load_hybrid(model, benchmark, drem_hgn, device, WHOLE))

    # Here, so that a store need not wait for torch.
    from pipeline.search.finder import Finder
    from pipeline.search.latent.engine import Engine
    from pipeline.training.hardware import pick_device

    return Finder(Engine.load(model, benchmark, pick_device(device)))


def _trained(project: Project, system: str) -> Path:
    """The system's folder. Other code than it was trained with is an error."""
    if system not in SEARCHING:
        raise PageqaError(f"choose a system from {', '.join(SEARCHING)}, not {system!r:.60}")
    folder = project.made_by(SEARCH_PIPELINE, project.search_paths.system(system))
    skip_note = project.search_paths.skip_note(system)
    if skip_note.exists():
        raise PageqaError(f"{system} was not trained, as {skip_note.read_text()}")
    record = TrainedWith(system, f"dvc repro {SEARCH_PIPELINE}", [folder / PROVENANCE])
    record.require_code(RUNNING_CODE)
    record.require_entry("system", SYSTEMS.recipe(system, record.params))
    return folder
