"""Each answer's scores, in a file small enough for git, so that any two commits can be compared."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import PageqaError, require_known_version
from pipeline.evaluation.metrics.entry import CONTRASTS, CORRECTNESS
from pipeline.evaluation.plan import EvaluationPlan

FORMAT_VERSION = 1
KEYS = ["system", "seed", "question_id", "example_id"]  # In search, a query and a topic.
_ABOUT = b"pageqa"


@dataclass(frozen=True)
class Measure:
    sign: int  # Times this, a higher value is a better one.
    digits: int
    headline: bool  # Compared unless other metrics are asked for.


@dataclass(frozen=True)
class AnswerScores:
    rows: pd.DataFrame  # `KEYS`, then a column for each measure.
    measures: dict[str, Measure]
    fitted: list[str]  # The systems that learn, and so differ from one training to the next.

    @classmethod
    def of_systems(
        cls, scored: pd.DataFrame, plan: EvaluationPlan, fitted: list[str]
    ) -> "AnswerScores":
        """Less the controls, and the metrics that are never defined or have no better end."""
        rows = scored[scored["system"].isin(plan.labels)]
        measures = {
            key: Measure(entry.sign, entry.digits, bool({CONTRASTS, CORRECTNESS} & {*entry.tables}))
            for key, entry in plan.metrics.items()
            if entry.sign and rows[key].notna().any()
        }
        return cls(rows, measures, fitted)

    def write(self, path: Path) -> None:
        rows = self.rows[[*KEYS, *self.measures]].astype(dict.fromkeys(self.measures, "float32"))
        about = {
            "format_version": FORMAT_VERSION,
            "measures": {key: asdict(measure) for key, measure in self.measures.items()},
            "fitted": self.fitted,
        }
        table = pa.Table.from_pandas(rows, preserve_index=False)
        table = table.replace_schema_metadata({_ABOUT: json.dumps(about)})
        pq.write_table(table, path, compression="zstd")

    @classmethod
    def parse(cls, content: bytes, name: str) -> "AnswerScores":
        try:
            table = pq.read_table(pa.BufferReader(content))
            about = json.loads(table.schema.metadata[_ABOUT])
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            raise PageqaError(f"{name} is damaged. `dvc repro` writes it again.") from error
        require_known_version(about["format_version"], FORMAT_VERSION, name)
        measures = {key: Measure(**measure) for key, measure in about["measures"].items()}
        rows = table.to_pandas().astype(dict.fromkeys(measures, float))
        return cls(rows, measures, about["fitted"])

    def of(self, system: str, metric: str) -> pd.Series:
        """Where it is defined, by seed, question and example."""
        if metric not in self.measures:
            return pd.Series(dtype=float)
        return self.rows[self.rows["system"] == system].set_index(KEYS[1:])[metric].dropna()

    def only(self, examples: set[str]) -> "AnswerScores":
        rows = self.rows[self.rows["example_id"].isin(examples)]
        return AnswerScores(rows, self.measures, self.fitted)

    @property
    def systems(self) -> list[str]:
        return list(self.rows["system"].unique())

    @property
    def examples(self) -> set[str]:
        return set(self.rows["example_id"])
