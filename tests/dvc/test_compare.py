import json
import re
import shlex
from importlib.metadata import packages_distributions, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.dvc.project import Project


def test_the_topic_sweep_takes_two_commands_and_ends_in_a_ranking(built):
    output = built.run("pageqa", "run", "-S", "model.num_topics=5,20")
    assert "WARNING" not in output
    assert "hardlink" in built.dvc("config", "cache.type")
    header, _, *rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in built.run("pageqa", "compare", "--sweep").splitlines()
        if line.startswith("|")
    ]
    assert header[2:] == ["model.num_topics", "rougeL", "Minus the best", "p", "Verdict"]
    assert {row[2] for row in rows} == {"5", "10", "20"}
    assert rows[0][-1] == "best" and float(rows[0][3]) >= float(rows[1][3])
    twenty = next(row[1] for row in rows if row[2] == "20")
    found = json.loads(built.run("pageqa", "compare", "HEAD", twenty, "--json"))
    assert found["params"] == {"model.num_topics": [10, 20]}
    assert {row["verdict"] for row in found["differences"] if row["system"] == "tfmr"} == {
        "identical"
    }


def test_an_outside_system_joins_the_tables_and_its_regression_fails_a_fresh_clone(built, tmp_path):
    def hand_in(answer):
        rows = [f'{row["example_id"]},"{answer(row)}"' for row in built.test_set()]
        (built / "predictions/Demo").mkdir(exist_ok=True)
        (built / "predictions/Demo/mine.csv").write_text("\n".join(["example_id,answer", *rows]))
        built.dvc("repro")
        built.commit()

    hand_in(lambda row: row["answer"])
    assert built.table("generation")["mine"]["R-L"] == "100.0"
    assert "R-L: mine is best" in (built / "artifacts/Demo/report.html").read_text()
    hand_in(lambda row: "")
    built.run("git", "clone", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")

    def status(*arguments):
        process = clone.start("pageqa", "compare", "--check", *arguments)
        return process.communicate()[0], process.returncode

    output, code = status("HEAD~1")
    assert code == 1 and "worse" in output and "The params are the same" in output
    assert status("HEAD", "HEAD~1")[1] == 0
    assert "only HEAD has mine" in status("HEAD~2", "HEAD")[0]
    output, code = status("HEAD~3")
    assert code == 0 and r"HEAD\~3 has no scores" in output
    output, code = status("no-such-branch")
    assert code == 2 and "no-such-branch" in output and "Traceback" not in output
    clone.set(model={"num_topics": 3})
    clone.edit("pipeline/models/pointer.py", "MASKED)", "0)")
    output, code = status()
    assert code == 2 and "since model.num_topics, the code in pipeline/ changed" in output


def test_the_workflow_installs_all_that_comparing_imports(built):
    workflow = (built / ".github/workflows/compare.yml").read_text()
    wanted = list(map(Requirement, shlex.split(re.search("pip install (.*)", workflow)[1])))
    installed = set()
    while wanted:
        package = wanted.pop()
        if (name := canonicalize_name(package.name)) not in installed:
            installed.add(name)
            needs = map(Requirement, requires(name) or [])
            wanted += [each for each in needs if not each.marker or each.marker.evaluate()]
    absent = [
        module
        for module, owners in packages_distributions().items()
        if not {"pageqa", *installed} & set(map(canonicalize_name, owners))
    ]
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); import pageqa.__main__"
    assert "identical" in built.run("python", "-c", program, "compare", "--check")
