"""A month of viewing, replayed to the real demand, queue, worker, store and publishing code. Prints a table."""

import argparse
import asyncio

from sidecar.config.settings import DemandSettings, LogSettings
from sidecar.demand import priority
from sidecar.runtime.logs import configure_logging
from tests.benchmarks.replay.library import SUBTITLED, WEEK
from tests.benchmarks.replay.rivals import scan_on_play, whole_library
from tests.benchmarks.replay.simulation import Replay
from tests.benchmarks.replay.viewers import make_month

SHARES = {
    "Ready: all": lambda play: True,
    "Episodes": lambda play: not play.title.is_film,
    "Next episodes": lambda play: play.kind == "next episode",
    "After week 1": lambda play: play.start >= WEEK,
    "Films": lambda play: play.title.is_film,
}
COLUMNS = ("Viewers", "Policy", *SHARES, "GB read", "Times fewer", "Files", "Never watched")
RIVAL_PRIORITIES = {"equal": lambda *_: 0, "source-only": lambda reason, *_: priority.BASE[reason]}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.replay", description=__doc__)
    parser.add_argument("--viewers", type=int, nargs="+", default=[5, 50])
    parser.add_argument("--lookahead", type=int, nargs="+", default=[DemandSettings().lookahead])
    parser.add_argument("--backfill", nargs="+", choices=["off", "pilots", "starts"], default=["starts"])
    parser.add_argument("--gb", type=float, default=DemandSettings().backfill_gb_per_day, help="backfill's allowance")
    parser.add_argument("--subtitled", type=float, default=SUBTITLED, help="the share of titles with a text track")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--priorities", choices=RIVAL_PRIORITIES, help="replace the daemon's own with a simpler rule")
    parser.add_argument("--why", action="store_true", help="also say where the bytes and the misses went")
    options = parser.parse_args()
    if options.priorities:
        priority.priority = RIVAL_PRIORITIES[options.priorities]
    configure_logging(LogSettings(level="warning"))
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    for viewers in options.viewers:
        month = make_month(viewers, options.seed, options.days, options.subtitled)
        baseline = whole_library(month)
        report(viewers, "whole library", baseline, baseline)
        report(viewers, "only on play", scan_on_play(month), baseline)
        for lookahead in options.lookahead:
            for backfill in options.backfill:
                demand = {"lookahead": lookahead, "backfill": backfill, "backfill_gb_per_day": options.gb}
                result = asyncio.run(Replay(month).run(demand))
                report(viewers, f"lookahead {lookahead}, backfill {backfill}", result, baseline)
                if options.why:
                    explain(result)


def report(viewers, policy, result, baseline):
    groups = [[ready for play, ready in result.ready.items() if counts(play)] for counts in SHARES.values()]
    print_row(
        viewers,
        policy,
        *(f"{sum(group) / len(group):.1%} of {len(group):,}" if group else "" for group in groups),
        f"{result.bytes_read.total() / 1e9:,.0f}",
        f"{baseline.bytes_read.total() / result.bytes_read.total():,.0f}",
        f"{result.files:,}",
        f"{result.unwatched / result.files:.0%}",
    )


def explain(result):
    for work, size in result.bytes_read.most_common():
        print(f"    {size / 1e9:6.1f} GB  {work}")
    for (kind, cause), count in result.misses.most_common():
        print(f"    {count:6} missed  {kind}: {cause}", flush=True)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


main()
