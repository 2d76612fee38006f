"""Whether a project's artifacts belong together, by what DVC recorded when it made them."""

from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pipeline.config import read_yaml
from pipeline.errors import PageqaError

# The params that turn a question into the model's input.
SECTIONS = {"facts", "chunk", "retrieve", "vectorize"}


def require_current(root: Path, stage: str) -> None:
    """Edited code is let pass, as it leaves the weights, vocabulary and posts in step."""
    if not (path := root / "dvc.lock").is_file():
        return
    try:
        stages = YAML(typ="safe").load(path)["stages"]
    except (YAMLError, KeyError, TypeError) as error:
        raise PageqaError(f"{path} is damaged. Restore it with git.") from error
    made = {
        out["path"]: (name, out["md5"])
        for name, record in stages.items()
        for out in record.get("outs", [])
        if name != "configure"  # The model keeps its own settings.
    }
    params, waiting = read_yaml(root / "params.yaml"), [stage]
    while waiting:
        record = stages.get(waiting.pop(), {})
        used = record.get("params", {}).get("params.yaml", {})
        changed = [f"`{key}`" for key in SECTIONS & used.keys() if used[key] != params.get(key)]
        for dep in record.get("deps", []):
            if dep["path"] in made:
                maker, latest = made[dep["path"]]
                waiting.append(maker)
                changed += [dep["path"]] * (dep["md5"] != latest)
        if changed:
            raise PageqaError(
                f"{changed[0]} has changed since the model was trained. Run `dvc repro {stage}`."
            )
