"""What the model is asked, and what it replies before any check."""

import json
import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from pipeline.facts import Fact
from pipeline.systems.llm.endpoint import Endpoint

PROMPT = Path(__file__).with_name("prompt.txt")
TRY_AGAIN = "That was not valid. Reply with only the JSON object, and cite only the given numbers."
MOST_CITED = 3
# Chat templates mark turns with "<" and "[". Written as escapes, a review cannot forge one.
_TEMPLATE_MARKS = re.compile(r"<|\[(?=/?[A-Z_]+\])")


class Draft(BaseModel):
    facts: list[int]  # From 1.
    answer: str = Field("", max_length=2000)
    verdict: Literal["yes", "no", "mixed", "none"] = "none"

    @field_validator("verdict", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return str(value).strip().lower() or "none"


def write_draft(
    endpoint: Endpoint, question: str, facts: list[Fact], history: list[str]
) -> Draft | None:
    """None if the reply is malformed twice."""
    messages = [
        {"role": "system", "content": PROMPT.read_text(encoding="utf-8")},
        {"role": "user", "content": _as_data(question, facts, history)},
    ]
    schema = _schema(len(facts))
    reply = endpoint.complete(messages, schema)
    if draft := _parse(reply, len(facts)):
        return draft
    messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": TRY_AGAIN}]
    return _parse(endpoint.complete(messages, schema), len(facts))


def _as_data(question: str, facts: list[Fact], history: list[str]) -> str:
    numbered = [{"number": number, "text": each.in_full} for number, each in enumerate(facts, 1)]
    data: dict[str, Any] = {"question": question, "facts": numbered}
    if history:
        data["history"] = history
    text = json.dumps(data, ensure_ascii=False)
    return _TEMPLATE_MARKS.sub(lambda mark: f"\\u{ord(mark[0]):04x}", text)


def _schema(facts: int) -> dict[str, Any]:
    number = {"type": "integer", "enum": list(range(1, facts + 1))}
    properties = {
        "facts": {"type": "array", "items": number, "maxItems": MOST_CITED},
        "answer": {"type": "string"},
        "verdict": {"type": "string", "enum": ["yes", "no", "mixed", "none"]},
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _parse(reply: str, facts: int) -> Draft | None:
    """Models like to wrap their JSON in a code fence or a sentence."""
    try:
        draft = Draft.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError:
        return None
    return draft if all(1 <= number <= facts for number in draft.facts) else None
