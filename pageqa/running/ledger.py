"""DVC's side of a run: the steps of its `Stage.reproduce`, before and after the command.

One process does them for every stage, as several `dvc repro` would fight over DVC's locks.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dvc.repo import Repo, lock_repo
from dvc.repo.reproduce import collect_stages, get_active_graph, plan_repro
from dvc.stage import PipelineStage, Stage
from dvc.stage.cache import RunCacheNotFoundError
from networkx import topological_generations


def uses_device(stage: Stage) -> bool:
    return isinstance(stage.meta, dict) and bool(stage.meta.get("uses_device"))


class Ledger:
    def __init__(self, repo: Repo, targets: Sequence[str], force: bool) -> None:
        self.root = Path(repo.root_dir)
        self._repo, self._force = repo, force
        graph = get_active_graph(repo.index.graph)
        # In the order of `dvc repro`, each after the stages that it needs.
        self.stages: list[Stage] = plan_repro(graph, collect_stages(repo, targets))
        self.needs = {stage: set(graph.successors(stage)) for stage in self.stages}
        levels = topological_generations(graph.subgraph(self.stages).reverse(copy=False))
        self.widest = max((sum(map(uses_device, level)) for level in levels), default=0)
        self._recorded: set[Stage] = set()

    def is_current(self, stage: Stage) -> bool:
        return not self._force and not stage.changed()

    def restore(self, stage: Stage) -> bool:
        """Clear the stage's outputs, and bring them back without a command if DVC can."""
        if stage.frozen or not stage.cmd:
            stage.run()  # Only checks that its files are there, or imports them.
            self._recorded.add(stage)
            return True
        stage.remove_outs(ignore_remove=False, force=False)
        if self._force:
            return False
        try:
            self._repo.stage_cache.restore(stage)
        except RunCacheNotFoundError:
            stage.save_deps()  # Fails now if one is missing.
            return False
        self.record(stage)
        return True

    def record(self, stage: Stage) -> None:
        """Put the outputs in the cache and the run cache, from where a killed run resumes."""
        plain_outs = [out for out in stage.outs if not (out.is_metric or out.is_plot)]
        stage.save(run_cache=all(out.use_cache for out in plain_outs))
        stage.commit()
        self._recorded.add(stage)

    def write_locks(self) -> None:
        """Once and in DVC's order, as rewriting a large dvc.lock takes seconds."""
        by_file = defaultdict(list)
        for stage in filter(self._recorded.__contains__, self.stages):
            if isinstance(stage, PipelineStage):
                by_file[stage.path].append(stage)
            else:
                stage.dump()
        for stages in by_file.values():
            stages[0].dvcfile.dump_stages(stages, update_pipeline=False)


@contextmanager
def open_ledger(repo: Repo, targets: Sequence[str], force: bool) -> Iterator[Ledger]:
    with lock_repo(repo), repo.scm_context(quiet=True):
        ledger = Ledger(repo, targets, force)
        try:
            yield ledger
        finally:
            ledger.write_locks()
