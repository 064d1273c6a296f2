"""Asks pyright's language server for the definition of every name that could be a reference."""

import ast
import itertools
import json
import random
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.references import Line, Truth

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Use = tuple[str, int, int]
"""A path, a line and a column."""


class Server:
    def __init__(self, process: subprocess.Popen[bytes], root: Path) -> None:
        assert process.stdin and process.stdout
        self.input, self.output, self.root = process.stdin, process.stdout, root
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.ask("initialize", {"capabilities": {}, "workspaceFolders": folders})
        self.send({"method": "initialized", "params": {}})
        self.send({"method": "workspace/didChangeConfiguration", "params": {"settings": {}}})

    def send(self, message: dict[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.send({"id": 0, "method": method, "params": params})
        while True:
            length = int(self.output.readline().split(b":")[1])
            self.output.readline()
            message = json.loads(self.output.read(length))
            if "method" not in message:
                return message.get("result")

    def definitions(self, path: str, uses: list[Use]) -> dict[Use, set[Line]]:
        """The server answers only about a file that is open."""
        document = {"uri": (self.root / path).as_uri()}
        text = (self.root / path).read_text(encoding="utf-8")
        opened = document | {"languageId": "python", "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        answers = {use: self.definition(document, *use[1:]) for use in uses}
        self.send({"method": "textDocument/didClose", "params": {"textDocument": document}})
        return answers

    def definition(self, document: dict[str, str], line: int, column: int) -> set[Line]:
        position = {"line": line - 1, "character": column}
        found = self.ask(
            "textDocument/definition", {"textDocument": document, "position": position}
        )
        prefix = f"{self.root.as_uri()}/"
        return {
            (it["uri"].removeprefix(prefix), it["range"]["start"]["line"] + 1) for it in found or []
        }


def declared(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, int]]:
    """Functions, classes, methods and module-level variables. Tests and dunders have no callers."""
    for node in body:
        if isinstance(node, Definition) and not node.name.lower().startswith(("__", "test")):
            yield prefix + node.name, node.lineno
            if isinstance(node, ast.ClassDef):
                yield from declared(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.Assign) and not prefix:
            names = (it.id for it in node.targets if isinstance(it, ast.Name))
            yield from ((name, node.lineno) for name in names if not name.startswith("__"))


def mentions(tree: ast.Module) -> Iterator[tuple[str, int, int]]:
    """Each name in use with its line and column. An alias goes by the name that it stands for."""
    originals = {
        it.asname: it.name for it in ast.walk(tree) if isinstance(it, ast.alias) and it.asname
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            yield originals.get(node.id, node.id), node.lineno, node.col_offset
        elif isinstance(node, ast.alias):
            yield node.name, node.lineno, node.col_offset
        elif isinstance(node, ast.Attribute) and node.end_lineno and node.end_col_offset:
            yield node.attr, node.end_lineno, node.end_col_offset - 1
        elif (
            isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.istitle()
        ):
            yield node.value, node.lineno, node.col_offset + 1


def parsed(root: Path) -> Iterator[tuple[str, ast.Module]]:
    for file in sorted(root.rglob("*.py")):
        try:
            yield file.relative_to(root).as_posix(), ast.parse(file.read_bytes())
        except SyntaxError:
            continue


def truths(root: Path, tools: Path, count: int) -> Iterator[Truth]:
    declarations: defaultdict[tuple[str, str], set[Line]] = defaultdict(set)
    uses = defaultdict(list)
    for path, tree in parsed(root):
        for name, line in declared(tree.body) if "test" not in path.split("/")[0] else ():
            declarations[path, name].add((path, line))
        for name, line, column in mentions(tree):
            uses[name].append((path, line, column))

    drawn = random.Random(0).sample(sorted(declarations), min(count, len(declarations)))
    wanted = sorted({use for _, name in drawn for use in uses[name.rsplit(".")[-1]]})
    meanings: dict[Use, set[Line]] = {}
    command = ["node", str(tools / "pyright/langserver.index.js"), "--stdio"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        server = Server(process, root)
        for path, in_file in itertools.groupby(wanted, key=lambda use: use[0]):
            meanings |= server.definitions(path, list(in_file))
        process.terminate()

    for path, name in drawn:
        own = declarations[path, name]
        answers = [(use[:2], meanings[use]) for use in uses[name.rsplit(".")[-1]]]
        references = frozenset(line for line, found in answers if found & own) - own
        yield Truth(path, name, references, frozenset(line for line, found in answers if not found))
