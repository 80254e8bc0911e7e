"""Fails if the folders or files of a crate import each other in a cycle.

python3 tests/imports.py

It follows `use crate::..` and `use super::..` through re-exports, and compares the entries of each
folder with one another. What a module takes from its own parent or children does not count.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
USE = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)

Name = tuple[str, ...]


def leaves(tree: str) -> Iterator[Name]:
    """Each path of a `use` tree."""
    stack: list[Name] = [()]
    path: Name = ()
    for token in re.findall(r"\w+|[{},*]", tree + ","):
        if token == "{":
            stack.append(stack[-1] + path)
        elif token not in ",}":
            path += (token,)
            continue
        elif path:
            yield stack[-1] + path
        if token == "}":
            stack.pop()
        path = ()


def absolute(module: Name, path: Name) -> Name:
    if path[0] == "crate":
        return path[1:]
    while path[0] == "super":
        module, path = module[:-1], path[1:]
    return module + tuple(part for part in path if part != "self")


def cycle(source: Path) -> list[str]:
    uses: list[tuple[Name, Name]] = []
    exports: dict[Name, Name] = {}
    for file in (file for file in source.rglob("*.rs") if file.stem != "tests"):
        module = tuple(p for p in file.relative_to(source).with_suffix("").parts if p != "mod")
        module = () if module == ("lib",) else module
        code = file.read_text(encoding="utf-8").split("#[cfg(test)]\nmod tests {")[0]
        for is_public, tree in USE.findall(code):
            for path in (absolute(module, leaf) for leaf in leaves(tree)):
                uses.append((module, path))
                if is_public and path[-1] != "*":
                    exports[(*module, path[-1])] = path
    graph: dict[str, set[str]] = {}
    for module, path in uses:
        for _ in range(3):
            end = next((n for n in range(len(path), 0, -1) if path[:n] in exports), 0)
            path = exports.get(path[:end], ()) + path[end:]
        if (fork := next((n for n, (a, b) in enumerate(zip(module, path)) if a != b), -1)) >= 0:
            graph.setdefault("/".join(module[: fork + 1]), set()).add("/".join(path[: fork + 1]))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


if __name__ == "__main__":
    for crate in ["src", "backends/src", "ops/src"]:
        if found := cycle(ROOT / crate):
            sys.exit(f"{crate}: {' imports '.join(found)}")
