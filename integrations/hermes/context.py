"""Passes Hermes's events to `pulse hook hermes`, and its answers to the model."""

import logging
import os
from pathlib import Path

from .analysis import text_of
from .executable import Json, PulseError, ask

HOOK_TIMEOUT = 10
RECORDED_TOOLS = ("terminal", "write_file", "patch")

logger = logging.getLogger(__name__)


class Context:
    """Speaks Hermes's own command-hook protocol, and adds when context was lost."""

    def __init__(self) -> None:
        self._delivered: dict[str, list[str]] = {}
        self._warned = False

    def before_turn(
        self, session_id: str, user_message: object, conversation_history: list[Json], **_: object
    ) -> Json | None:
        source = self._how_it_starts(session_id, conversation_history)
        if source:
            self._delivered[session_id] = []
        extra = {"user_message": text_of(user_message)}
        context = self._hook("pre_llm_call", session_id, source=source, extra=extra).get("context")
        if not context:
            return None
        self._delivered[session_id].append(context)
        return {"context": context}

    def before_tool(self, session_id: str, tool_name: str, args: Json, **_: object) -> Json | None:
        reply = self._hook("pre_tool_call", session_id, tool_name=tool_name, tool_input=args)
        if reply.get("decision") == "block":
            return {"action": "block", "message": reply["reason"]}
        return None

    def after_tool(
        self, session_id: str, tool_name: str, args: Json, result: object, **_: object
    ) -> None:
        if tool_name in RECORDED_TOOLS:
            call = {"tool_name": tool_name, "tool_input": args}
            self._hook("post_tool_call", session_id, extra={"result": result}, **call)

    def after_turn(self, session_id: str, **_: object) -> None:
        self._hook("post_llm_call", session_id)

    def end(self, session_id: str | None, **_: object) -> None:
        if session_id:
            self._delivered.pop(session_id, None)
            self._hook("on_session_finalize", session_id)

    def _how_it_starts(self, session_id: str, history: list[Json]) -> str | None:
        if session_id not in self._delivered:
            return "resume" if len(history) > 1 else "startup"
        # Compression and /undo have no event, but they take Pulse's text out of the history.
        held = "\n".join(
            text_of(each.get("api_content") or each.get("content")) for each in history
        )
        return None if all(text in held for text in self._delivered[session_id]) else "compact"

    def _hook(self, name: str, session_id: str, **fields: object) -> Json:
        cwd = Path(os.environ.get("TERMINAL_CWD") or ".").absolute()
        event = {"hook_event_name": name, "session_id": session_id, "cwd": str(cwd), **fields}
        try:
            reply = ask(["hook", "hermes"], event, HOOK_TIMEOUT)
        except PulseError as error:
            reason = f"Pulse did not run: {error}. See `pulse doctor`."
            if not self._warned:
                logger.warning(reason)
            self._warned = True
            return {"decision": "block", "reason": reason} if os.environ.get("PULSE_POLICY") else {}
        if "notice" in reply:
            logger.warning(reply["notice"])
        return reply
