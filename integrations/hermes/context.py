"""Passes Hermes's events to `pulse hook hermes`, and its answers to the model."""

import logging
import os
import re
from pathlib import Path

from .analysis import text_of
from .executable import Json, PulseError, ask

HOOK_TIMEOUT = 10
FRAME = re.compile("<pulse-context>.*?</pulse-context>", re.DOTALL)
RECORDED_TOOLS = ("terminal", "write_file", "patch")

logger = logging.getLogger(__name__)


class Context:
    """Uses Hermes's command-hook protocol, and reports what is still in the history."""

    def __init__(self) -> None:
        self._held: dict[str, list[str]] = {}
        self._warned = False

    def before_turn(
        self, session_id: str, user_message: object, conversation_history: list[Json], **_: object
    ) -> Json | None:
        # Compression and /undo fire no event, so detect them by comparing the history.
        held = _deliveries_in(conversation_history)
        unchanged = self._held.get(session_id) == held
        start = {} if unchanged else {"source": "fork", "held": "\n".join(held)}
        extra = {"user_message": text_of(user_message)}
        context = self._hook("pre_llm_call", session_id, extra=extra, **start).get("context")
        self._held[session_id] = held + FRAME.findall(context or "")
        return {"context": context} if context else None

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
            self._held.pop(session_id, None)
            self._hook("on_session_finalize", session_id)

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


def _deliveries_in(history: list[Json]) -> list[str]:
    prompts = (each for each in history if each.get("role") == "user")
    sent = (text_of(each.get("api_content") or each.get("content")) for each in prompts)
    return [frame for text in sent for frame in FRAME.findall(text)]
