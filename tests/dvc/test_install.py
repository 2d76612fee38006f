import shutil
import site
import sys
import venv

import pytest

from tests.dvc.project import CHECKOUT, TINY, Project


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_elsewhere_init_then_repro_works(tmp_path, origin):
    venv.create(tmp_path / "env")
    shell = Project(tmp_path, programs=tmp_path / "env/bin")
    # The dependencies are borrowed. A path in a .pth file does not bring that folder's own .pth
    # files, so the checkout's editable install stays out of reach.
    (packages,) = (tmp_path / "env/lib").glob("python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    assert "No module named" in shell.run("python", "-c", "import pageqa.cli", fails=True)

    offline = ("--no-deps", "--no-build-isolation", "--no-index")
    if origin == "wheel":
        shell.run(sys.executable, "-m", "pip", "wheel", *offline, str(CHECKOUT))
        (package,) = tmp_path.glob("pageqa-*.whl")
    else:
        package = f"git+{CHECKOUT.as_uri()}"
    shell.run("python", "-m", "pip", "install", "--ignore-installed", *offline, str(package))
    shell.run("pageqa", "init", "mine")

    project = Project(tmp_path / "mine", programs=tmp_path / "env/bin")
    project.set(**TINY | {"systems": ["page" if origin == "wheel" else "bm25"]})
    project.run("python", "-m", "dvc", "repro")
    assert project.json("metrics/Demo/scores.json")["echo"]["rouge1"] > 0
    assert project.run("python", "-m", "dvc", "config", "core.analytics").strip() == "false"
    if origin == "wheel":
        project.run("pageqa", "export", "../model")
        shutil.rmtree(project.folder)
        asked = shell.run("pageqa", "answer", "--model", "model", "--fact", "It is.", "Is it?")
        assert "Facts     - It is." in asked
