"""Calls to the endpoint. Each reply is kept on disk, so that nothing is paid for twice."""

import hashlib
import json
import os
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from pipeline.errors import PageqaError, missing_extra
from pipeline.systems.llm.params import LlmParams

KEY_VARIABLE = "OPENAI_API_KEY"
CACHE_VERSION = 1


def cache_folder() -> Path:
    """Outside the project, so that experiments in temporary folders share it."""
    root = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(root) / "pageqa" / f"llm-v{CACHE_VERSION}"


class Endpoint:
    def __init__(self, params: LlmParams) -> None:
        if not find_spec("openai"):
            raise missing_extra("llm", "openai", "llm")
        self._params = params
        # By process. After a fork, two that shared a connection would read each other's replies.
        self._clients: dict[int, Any] = {}

    @property
    def _client(self) -> Any:
        import openai

        if os.getpid() not in self._clients:
            # The client itself backs off from rate limits, timeouts and server errors.
            self._clients[os.getpid()] = openai.OpenAI(
                base_url=self._params.base_url,
                api_key=os.environ.get(KEY_VARIABLE) or "none",  # A local server needs none.
                timeout=self._params.timeout,
                max_retries=self._params.retries,
            )
        return self._clients[os.getpid()]

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> str:
        params = self._params
        request: dict[str, Any] = {"model": params.model, "messages": messages}
        request |= {"temperature": 0, "max_tokens": params.max_tokens}
        if params.json_schema:
            wanted = {"name": "answer", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": wanted}
        digest = hashlib.sha256(json.dumps([params.base_url, request]).encode()).hexdigest()
        path = cache_folder() / f"{digest}.txt"
        if not path.exists():
            reply = self._ask(request).encode(errors="replace")
            path.parent.mkdir(parents=True, exist_ok=True)
            # A draft of its own, as another thread or process may be making the same call.
            with NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as draft:
                draft.write(reply)
            Path(draft.name).replace(path)
        return path.read_bytes().decode(errors="replace")

    def _ask(self, request: dict[str, Any]) -> str:
        import openai

        try:
            content = self._client.chat.completions.create(**request).choices[0].message.content
        except openai.APITimeoutError:
            raise self._failure("timed out. Raise llm.timeout, or lower llm.parallel") from None
        except openai.APIConnectionError:
            raise self._failure("cannot be reached. Start it, or set llm.base_url") from None
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise self._failure(f"refused the key. Set {KEY_VARIABLE}") from None
        except openai.RateLimitError:
            raise self._failure("is still limiting the rate. Lower llm.parallel") from None
        except openai.APIStatusError as error:
            message = error.message.replace(self._client.api_key, "***")
            raise self._failure(f"gave an error: {message!r:.300}") from None
        except (openai.APIError, ValueError, AttributeError, TypeError, IndexError):
            raise self._failure("did not send a chat completion. Check llm.base_url") from None
        return content if isinstance(content, str) else ""

    def _failure(self, what: str) -> PageqaError:
        return PageqaError(f"{self._params.base_url} {what}. The replies so far are kept.")
