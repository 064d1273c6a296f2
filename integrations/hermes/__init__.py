"""Pulse for Hermes: project context with each prompt, and session analysis."""

from collections.abc import Callable
from typing import Protocol

from .analysis import RATINGS, Analysis
from .context import Context


class Hermes(Protocol):
    """The part of Hermes's plugin context that Pulse uses."""

    def register_hook(self, hook_name: str, callback: Callable[..., object]) -> None: ...

    def register_command(
        self, name: str, handler: Callable[[str], str], description: str, args_hint: str
    ) -> None: ...


def register(ctx: Hermes) -> None:
    context = Context()
    ctx.register_hook("pre_llm_call", context.before_turn)
    ctx.register_hook("pre_tool_call", context.before_tool)
    # Unlike post_tool_call, this hook can add to what the model reads.
    ctx.register_hook("transform_tool_result", context.after_tool)
    ctx.register_hook("subagent_start", context.subagent_start)
    ctx.register_hook("post_llm_call", context.after_turn)
    # Despite its name, on_session_end fires after every turn.
    ctx.register_hook("on_session_finalize", context.end)

    analysis = Analysis()
    ctx.register_hook("post_llm_call", analysis.after_turn)
    ctx.register_hook("on_session_finalize", analysis.forget)
    description = "Analyse this session, or rate its analysis"
    ctx.register_command("pulse", analysis.command, description, f"[{'|'.join(RATINGS)}]")
