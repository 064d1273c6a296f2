"""Passes Hermes's events to `pulse hook hermes`, and its answers to the model."""

import json
import logging
import os
import re
from pathlib import Path

from .analysis import text_of
from .executable import Json, PulseError, ask

HOOK_TIMEOUT = 10
FRAME = re.compile("<pulse-context>.*?</pulse-context>", re.DOTALL)
SUMMARY_PREFIX = "[CONTEXT COMPACTION"
REPORTED_TOOLS = ("terminal", "read_file", "write_file", "patch")

logger = logging.getLogger(__name__)


class Context:
    """Uses Hermes's command-hook protocol, and reports what is still in the history."""

    def __init__(self) -> None:
        self._held: dict[str, list[str]] = {}
        self._roots: dict[str, str] = {}
        self._warned = False

    def before_turn(
        self, session_id: str, user_message: object, conversation_history: list[Json], **_: object
    ) -> Json | None:
        # Compression and /undo fire no event, so detect them by comparing the history.
        held = _deliveries_in(conversation_history)
        unchanged = self._held.get(session_id) == held
        texts = (text_of(each.get("content")) for each in conversation_history)
        source = "compact" if any(SUMMARY_PREFIX in text[:200] for text in texts) else "fork"
        start = {} if unchanged else {"source": source, "held": "\n".join(held)}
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
    ) -> str | None:
        if tool_name not in REPORTED_TOOLS:
            return None
        call = {"tool_name": tool_name, "tool_input": args, "extra": {"result": result}}
        context = self._hook("post_tool_call", session_id, **call).get("context")
        return _with_context(str(result), context) if context else None

    def subagent_start(self, parent_session_id: str, child_session_id: str, **_: object) -> None:
        """A subagent has a session of its own, and its task arrives as that session's prompt."""
        self._roots[child_session_id] = self._roots.get(parent_session_id, parent_session_id)

    def after_turn(self, session_id: str, **_: object) -> None:
        self._hook("post_llm_call", session_id)

    def end(self, session_id: str | None, **_: object) -> None:
        if session_id and session_id not in self._roots:
            self._held.pop(session_id, None)
            self._hook("on_session_finalize", session_id)

    def _hook(self, name: str, session_id: str, **fields: object) -> Json:
        cwd = Path(os.environ.get("TERMINAL_CWD") or ".").absolute()
        root = self._roots.get(session_id)
        ids = {"session_id": root, "agent_id": session_id} if root else {"session_id": session_id}
        event = {"hook_event_name": name, "cwd": str(cwd), **ids, **fields}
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
        if "summary" in reply:
            logger.info(reply["summary"])
        return reply


def _with_context(result: str, context: str) -> str:
    """Hermes parses a tool's result again, so a JSON object must stay one."""
    try:
        return json.dumps({**json.loads(result), "pulse": context}, ensure_ascii=False)
    except (TypeError, ValueError):
        return f"{result}\n\n{context}"


def _deliveries_in(history: list[Json]) -> list[str]:
    prompts = (each for each in history if each.get("role") == "user")
    sent = (text_of(each.get("api_content") or each.get("content")) for each in prompts)
    return [frame for text in sent for frame in FRAME.findall(text)]
