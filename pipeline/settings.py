"""Params as plain dataclasses, for the steps that must run on a machine with only torch.

pydantic enforces their bounds when it reads them from `params.yaml`.
"""

from dataclasses import field
from typing import Any, ClassVar


def bounded(default: float | None, **bounds: float) -> Any:
    return field(default=default, metadata=bounds)


class Settings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}
