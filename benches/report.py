"""What the scripts that time the peers share: their arguments, their rounding and their CSV files."""

import argparse
import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def rounded(value: float) -> float:
    return float(f"{value:.3g}")


def parse(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[dict[str, Any]]]:
    """Adds the common arguments. Also gives the results of each runtime in the files they name."""
    parser.add_argument("results", type=Path, nargs="+", help="files from `cargo bench -- --json`")
    parser.add_argument("--csv", type=Path, help="also write every row to this file")
    args, columns = parser.parse_args(), []
    for path in args.results:
        try:
            columns += json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            parser.error(f"cannot read {path}: {error}")
    return args, columns


def write_csv(path: Path | None, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if path:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([header, *rows])
