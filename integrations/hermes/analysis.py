"""`/pulse`: analyses the history that Hermes handed over after the last turn."""

import json

from .executable import Json, PulseError, ask

SCHEMA_VERSION = 1
RATINGS = ("useful", "not-useful", "yes", "no")
ANALYSIS_TIMEOUT = 15


class Analysis:
    """Remembers the latest conversation, and the one that feedback would be about."""

    def __init__(self) -> None:
        self._latest: Json | None = None
        self._analysed: Json | None = None

    def after_turn(
        self, session_id: str, conversation_history: list[Json], model: str = "", **_: object
    ) -> None:
        said = [each for each in conversation_history if each.get("role") != "system"]
        if self._latest and self._latest["session_id"] != session_id:
            self.forget()
        self._latest = {
            "schema_version": SCHEMA_VERSION,
            "harness": "hermes",
            "session_id": session_id,
            "branch_leaf_id": str(len(said)),
            "model": model,
            "messages": [_message(number, each) for number, each in enumerate(said, start=1)],
        }

    def forget(self, **_: object) -> None:
        self._latest = self._analysed = None

    def command(self, arguments: str) -> str:
        rating = arguments.strip().lower()
        if rating and rating not in RATINGS:
            return f"Usage: /pulse [{'|'.join(RATINGS)}]"
        try:
            return self._rate(rating) if rating else self._analyse()
        except PulseError as error:
            return f"Pulse could not analyse this session: {error}"

    def _analyse(self) -> str:
        if not self._latest:
            return "Pulse: nothing to analyse until a turn has ended."
        analysis = ask(["analyze"], self._latest, ANALYSIS_TIMEOUT)
        if (version := analysis.get("schema_version")) != SCHEMA_VERSION:
            fix = "run `pulse integration install hermes`"
            raise PulseError(f"the answer has version {version}, not {SCHEMA_VERSION}; {fix}")
        self._analysed = self._latest
        return _render(analysis)

    def _rate(self, rating: str) -> str:
        if not self._analysed:
            return "This session has no analysis yet. Run /pulse first."
        arguments = ["analyze", "feedback", "-", rating, "--json"]
        if ask(arguments, self._analysed, ANALYSIS_TIMEOUT).get("recorded"):
            return f"Feedback recorded: {rating}."
        return "This analysis already has your feedback."


def text_of(content: object) -> str:
    """The text of a message, whose content is a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(
            part["text"] for part in content if isinstance(part, dict) and "text" in part
        )
    return content if isinstance(content, str) else ""


def _message(number: int, message: Json) -> Json:
    role, text = message.get("role"), text_of(message.get("content"))
    return {
        "id": str(number),
        "role": role if role in ("user", "assistant", "tool") else "other",
        **(_tool_result(text) if role == "tool" else {"content": text}),
        "tool_name": message.get("tool_name") or message.get("name"),
        "tool_call_id": message.get("tool_call_id"),
        "tool_calls": message.get("tool_calls") or [],
    }


def _tool_result(text: str) -> Json:
    """Hermes's tools answer in JSON, after which it may add a warning of its own."""
    try:
        result, end = json.JSONDecoder().raw_decode(text)
    except ValueError:
        return {"content": text}
    if not isinstance(result, dict):
        return {"content": text}
    said = text_of(result.get("error")) or text_of(result.get("output")) or text[:end]
    return {"content": said, "tool_error": bool(result.get("exit_code") or result.get("error"))}


def _render(analysis: Json) -> str:
    if analysis["status"] != "ok":
        return "Pulse: too few messages to analyse yet."
    lines = ["Pulse {score}/100 ({task_type}, {message_count} messages)".format_map(analysis)]
    for signal in analysis["signals"]:
        lines.append("• {label} ({target}, penalty {penalty})".format_map(signal))
        lines.extend(f"    {line}" for line in signal["evidence"])
    lines.extend(f"→ {advice}" for advice in analysis["coaching"])
    return "\n".join(lines)
