"""A month of viewing, replayed to the real demand, queue, worker, store and publishing code. Prints a table."""

import argparse
import asyncio

from sidecar.config.settings import DemandSettings, LogSettings
from sidecar.demand import priority
from sidecar.runtime.logs import configure_logging
from tests.benchmarks.replay.simulation import Replay, scan_on_play, whole_library
from tests.benchmarks.replay.viewers import make_month

COLUMNS = (
    *(
        "Viewers",
        "Policy",
        "Ready: following",
        "From day 8",
        "Ready: all",
        "GB read",
        "Times fewer",
        "Scans",
        "Unwatched",
    ),
    *("Discards", "Commits a scan", "Why following playbacks missed"),
)

RIVAL_PRIORITIES = {"equal": lambda *_: 0, "source-only": lambda reason, *_: priority.BASE[reason]}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.replay", description=__doc__)
    parser.add_argument("--viewers", type=int, nargs="+", default=[5, 50, 500])
    parser.add_argument("--lookahead", type=int, nargs="+", default=[DemandSettings().lookahead])
    parser.add_argument("--backfill", nargs="+", choices=["off", "pilots"], default=["off", "pilots"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--priorities", choices=RIVAL_PRIORITIES, help="replace the daemon's own with a simpler rule")
    options = parser.parse_args()
    if options.priorities:
        priority.priority = RIVAL_PRIORITIES[options.priorities]
    configure_logging(LogSettings(level="warning"))
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    for viewers in options.viewers:
        month = make_month(viewers, options.seed, options.days)
        baseline = whole_library(month)
        report(viewers, "whole library", baseline, baseline)
        report(viewers, "only on play", scan_on_play(month), baseline)
        for lookahead in options.lookahead:
            for backfill in options.backfill:
                result = asyncio.run(Replay(month).run({"lookahead": lookahead, "backfill": backfill}))
                policy = f"lookahead {lookahead}" + ", pilots" * (backfill == "pilots")
                report(viewers, policy, result, baseline)


def report(viewers, policy, result, baseline):
    plays = result.playbacks
    following = plays[True, True] + plays[True, False]
    print_row(
        viewers,
        policy,
        f"{plays[True, True] / following:.1%} of {following:,}",
        f"{result.once_warm[True] / result.once_warm.total():.1%}" if result.once_warm.total() else "",
        f"{(plays[True, True] + plays[False, True]) / plays.total():.1%} of {plays.total():,}",
        f"{result.bytes_read / 1e9:,.0f}",
        f"{baseline.bytes_read / result.bytes_read:,.0f}",
        f"{result.scans:,}",
        f"{result.unwatched / result.scans:.0%}",
        *([f"{result.discards:,}", f"{result.transactions / result.scans:.2f}"] if result.transactions else ["", ""]),
        ", ".join(f"{count} {cause.replace('_', ' ')}" for cause, count in result.misses.most_common()),
    )


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


main()
