"""Runs Dem Bones and meshseg one after the other, and compares their parts and their rigs."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from bench import CHECKOUT, Bench
from cases import Case
from tables import Table, replace_passage

CAPTIONS = {"parts": "At {} parts", "rigs": "At {} bones"}


def program(name: str) -> str:
    found = shutil.which(name)
    if not found:
        raise argparse.ArgumentTypeError(f"cannot run {name}")
    return str(Path(found).absolute())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python benches/side_by_side", description=__doc__)
    add = parser.add_argument
    add("sets", nargs="*", type=Path, help=".npz pose sets; frames 3, 6, 9, ... are held out")
    add("--train", type=Path, help="also learn on all of this set ...")
    add("--test", type=Path, help="... and predict all of this one")
    add("--counts", nargs="+", type=int, default=[20], help="of parts and bones (default: 20)")
    add("--threads", type=int, default=cores(), help="for each program (default: all cores)")
    add("--meshseg", type=program, default="meshseg", help="its binary (default: from PATH)")
    add("--xtask", type=program, help="a built xtask, to score rigs (default: cargo xtask)")
    add("--docs", action="store_true", help="also write the tables into docs/evaluation.md")
    add("--save", type=Path, default=Path("out/dembones"), help="for Dem Bones' results")
    add(
        "--reuse", action="store_true", help="take Dem Bones' results from --save where it has them"
    )
    arguments = parser.parse_args()
    if bool(arguments.train) != bool(arguments.test) or not (arguments.sets or arguments.train):
        parser.error("give pose sets, or both --train and --test")
    if min(arguments.threads, *arguments.counts) < 1:
        parser.error("--counts and --threads must be at least 1")
    return arguments


def read_cases(arguments: argparse.Namespace) -> list[Case]:
    try:
        cases = [Case.holding_out(path) for path in arguments.sets]
        return cases + ([Case.across(arguments.train, arguments.test)] if arguments.train else [])
    except (OSError, KeyError, ValueError) as fault:
        raise SystemExit(f"cannot read a pose set: {fault}") from fault


def main() -> None:
    arguments = parse_arguments()
    cases, counts = read_cases(arguments), list(dict.fromkeys(arguments.counts))
    threads = "one thread" if arguments.threads == 1 else f"{arguments.threads} threads"
    tables = {
        kind: {count: Table(f"{caption.format(count)}, on {threads}") for count in counts}
        for kind, caption in CAPTIONS.items()
    }
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            binary=arguments.meshseg,
            xtask=[arguments.xtask] if arguments.xtask else ["cargo", "--quiet", "xtask"],
            threads=arguments.threads,
            saved=arguments.save.resolve(),
            reuse=arguments.reuse,
            scratch=Path(scratch).resolve(),
        )
        for case in cases:
            for kind, count, figures in bench.compare(case, counts):
                tables[kind][count].rows[case.name] = figures
                print(f"{case.name}: compared {kind} at {count}", file=sys.stderr)
    for kind, by_count in tables.items():
        text = "\n".join(table.markdown() for table in by_count.values())
        print(text)
        if arguments.docs:
            replace_passage(CHECKOUT / "docs/evaluation.md", f"side-by-side {kind}", text)


if __name__ == "__main__":
    main()
