import pickle
import sys
from importlib import import_module
from types import SimpleNamespace

from pageqa.own_code import own_pageqa
from pageqa.project.release import create_project

SYSTEM = """
import pickle

class Learnt:
    pass

class Mine:
    def load(self, folder):
        self.learnt = pickle.loads((folder / "learnt").read_bytes())
"""


def test_a_projects_system_can_unpickle_its_own_class(tmp_path):
    create_project(tmp_path)
    (tmp_path / "pipeline/systems/mine.py").write_text(SYSTEM)
    # As the train stage, which knows the module by its plain name, would have written it.
    (tmp_path / "learnt").write_bytes(pickle.GLOBAL + b"pipeline.systems.mine\nLearnt\n)R.")
    library = own_pageqa(tmp_path).__name__.replace(".pageqa", ".pipeline")
    mine, ours = import_module(f"{library}.systems.mine"), sys.modules["pipeline"]
    recipe = SimpleNamespace(build=lambda *_, source: mine.Mine())
    trained = SimpleNamespace(system_recipe=recipe, folder=tmp_path, source=None)
    system = import_module(f"{library}.answering.trained").Trained.load_system(trained, None)
    assert type(system.learnt) is mine.Learnt
    assert sys.modules["pipeline"] is ours and "pipeline.systems.mine" not in sys.modules
