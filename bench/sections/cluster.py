"""Three nodes and a PostgreSQL server, all on this machine."""
import re
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from harness import NO_OP, SCHED, output, postgres, row, write_plan

SECONDS = 15
BARE_CLAIMS = """UPDATE bare SET due = due + 1
WHERE id IN (SELECT id FROM bare ORDER BY due LIMIT 1000 FOR UPDATE SKIP LOCKED) RETURNING id;"""


def sql(url: str, text: str) -> str:
    return output("psql", "-AtX", "-c", text, url)


def bare_claims_a_second(url: str) -> float:
    """Three clients that claim the 1,000 rows due first, and record nothing."""
    sql(url, "CREATE TABLE bare (id int PRIMARY KEY, due bigint); CREATE INDEX ON bare (due);"
             "INSERT INTO bare SELECT generate_series(1, 25000), 0; ANALYZE bare")
    Path("claims.sql").write_text(BARE_CLAIMS)
    report = output("pgbench", "-n", "-c", 3, "-T", 5, "-M", "prepared", "-f", "claims.sql", url)
    sql(url, "DROP TABLE bare")
    return float(re.findall(r"tps = ([\d.]+)", report)[0]) * 1000


def runs_a_second(url: str, jobs: int) -> float:
    """Of every-second jobs: the runs that ended well, over 15 s once the nodes have settled."""
    plan = write_plan("plan.sched", [f"every second do {NO_OP}"] * jobs)
    command = [str(word) for word in (SCHED, "run", plan, "--quiet", "--state", f"{url}?schema=jobs{jobs}")]
    with ExitStack() as nodes:
        for _ in range(3):
            nodes.callback(nodes.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)).terminate)
        settling = 8 + jobs // 10_000
        first = int(time.time()) + settling
        time.sleep(settling + SECONDS + 1)
    ended = sql(url, f"SELECT count(*) FROM jobs{jobs}.sched_runs WHERE outcome = 1 AND "
                     f"ended >= {first * 1_000_000} AND ended < {(first + SECONDS) * 1_000_000}")
    sql(url, f"DROP SCHEMA jobs{jobs} CASCADE")
    return int(ended) / SECONDS


def throughput(_: int) -> None:
    """no-op runs a second through PostgreSQL, each claimed and recorded"""
    with postgres() as url:
        floor = bare_claims_a_second(url)
        for jobs in (25_000, 40_000, 100_000):
            row(f"three nodes, {jobs:,} due a second", runs_a_second(url, jobs), "/s", bare_claims=floor)
