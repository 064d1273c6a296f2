"""One module for each group of measurements, found by being here.

A section's docstring opens with its title, and its `measure(bench)` yields `Figure`s. It puts what
needs something optional last, because `Skipped` ends the section.
"""

import importlib
import pkgutil
from types import ModuleType


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}")


def title(name: str) -> str:
    return (load(name).__doc__ or name).splitlines()[0].removesuffix(".")
