"""Times sched beside its peers and the machine's floors, checks that their answers agree, and prints the ratios."""
import argparse
import os
import tempfile
from collections.abc import Callable

from harness import BUILD
from sections import after, backfill, business, cluster, evaluator, large, page, reminders, rrule, running

SECTIONS: dict[str, Callable[[int], None]] = {
    "calendar": evaluator.calendar,
    "command": evaluator.command,
    "rules": evaluator.rules,
    "business": business.days,
    "rrule": rrule.series,
    "load": running.load,
    "lateness": running.lateness,
    "idle": running.idle,
    "spawn": running.spawn,
    "throughput": running.throughput,
    "after": after.hops,
    "backfill": backfill.throughput,
    "previews": large.previews,
    "restart": large.restart,
    "history": large.history,
    "page": page.month,
    "reminders": reminders.on_sqlite,
    "reminders-postgres": reminders.on_postgres,
    "cluster": cluster.throughput,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"all by default: {' '.join(SECTIONS)}")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the sizes of previews, restart and history")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {' '.join(unknown)}")
    for name in options.sections or SECTIONS:
        print(f"{name}: {SECTIONS[name].__doc__}", flush=True)
        # Not in /tmp, which may be memory, where a commit costs nothing.
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            os.chdir(folder)
            os.environ.update(TZ="UTC", XDG_STATE_HOME=folder)
            SECTIONS[name](options.scale)
            os.chdir(BUILD)


if __name__ == "__main__":
    main()
