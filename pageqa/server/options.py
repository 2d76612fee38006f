"""What the operator chose."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ServerOptions:
    token: str
    is_open: bool  # To requests on loopback that have no token and name no user.
    batch_size: int
    max_queue: int
    show_history: bool
    log_questions: bool
    origins: tuple[str, ...]  # Whose pages may hold the widget.
    rate_limit: int
