"""A schema that release 98fe770 wrote opens whole, and that release's nodes can do no more in it."""
import subprocess

from postgres import Server
from test_upgrade import FIXTURE, check_upgrade


def test_a_schema(sched):
    with Server() as server:
        def sql(script):
            return subprocess.run(["psql", "-XAqt", "-v", "ON_ERROR_STOP=1", server.url], input=script,
                                  encoding="utf-8",
                                  capture_output=True, env={**sched.env, "PGOPTIONS": "-c search_path=released"})

        assert sql((FIXTURE / "postgres.sql").read_text()).returncode == 0
        check_upgrade(sched, f"{server.url}?schema=released", lambda: int(sql("SELECT version FROM sched_plan").stdout))
        # How each batch of that release begins.
        assert "a newer sched has upgraded this cluster" in sql("UPDATE sched_nodes SET sequence = 9").stderr
