"""What the Python benchmarks share: the C++ benchmarks' options, and their rows."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path


def parser_of(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--csv", type=Path, help="a file to append the rows to")
    parser.add_argument("--benchmark_filter", default="", help="a regular expression for the cases to run")
    return parser


def write_rows(case: str, rows: Iterator[str], options: argparse.Namespace) -> None:
    """The rows are case, ours_us, peer, peer_us and an empty copy_us. They are timed only if the case is chosen."""
    if not re.search(options.benchmark_filter, case):
        return
    for row in rows:
        print(row)
        if options.csv:
            with options.csv.open("a") as file:
                print(row, file=file)
