"""Business days, beside QuantLib and numpy."""
from datetime import date

from harness import BUILD, ROOT, SCHED, Word, agree, output, row

TARGET = "[1-Jan, easter - 2, easter + 1, 1-May, 25-Dec, 26-Dec]"


def timed(*command: Word) -> tuple[float, int]:
    took, total = output(*command).split()
    return float(took), int(total)


def day_number(year: int) -> int:
    return (date(year, 1, 1) - date(1970, 1, 1)).days


def days(_: int) -> None:
    """a business day of the TARGET calendar, from each of 100,000 days"""
    ours = BUILD / "bench" / "business_bench"
    holidays = [at[:10] for at in output(SCHED, "next", f"every {TARGET}", "--now", "2027-01-01", "-n", 90).split()]
    first = day_number(2028)
    for way, steps in (("next", 1), ("prev", -1)):
        took, total = timed(ours, way, first, f"every business day not {TARGET}")
        peers = {"quantlib": timed(BUILD / "bench" / "quantlib", first, steps),
                 "numpy": timed("/usr/bin/python3", ROOT / "bench/peers/busday.py", first, steps, *holidays)}
        for name, (_took, theirs) in peers.items():
            agree(f"{way} in {name}", total, theirs)
        row(f"{way} business day", took, "ns", "", **{name: theirs[0] for name, theirs in peers.items()})

    # QuantLib goes five days on from each day, where the rule keeps to its anchor, so only the times compare.
    five = timed(BUILD / "bench" / "quantlib", first, 5)[0]
    for year in (2028, 9000):
        row(f"every 5 business days, in {year}",
            timed(ours, "next", day_number(year), f"every 5 business days from 2027-01-04 not {TARGET}")[0], "ns",
            quantlib=five)
