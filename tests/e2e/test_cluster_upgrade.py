"""A schema that an earlier release wrote opens whole, and that release's nodes can do no more in it."""
import subprocess

import pytest
from postgres import Server
from test_upgrade import FIXTURE, check_upgrade, every_release
from test_upgrade_phrases import check_phrases


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


class Schema:
    def __init__(self, sched, server, fixture):
        self.url = f"{server.url}?schema=released"
        self.psql = ["psql", "-XAqt", "-v", "ON_ERROR_STOP=1", server.url]
        self.env = {**sched.env, "PGOPTIONS": "-c search_path=released"}
        assert self.sql("DROP SCHEMA IF EXISTS released CASCADE;" + (FIXTURE / fixture).read_text()).returncode == 0

    def sql(self, script):
        return subprocess.run(self.psql, input=script, encoding="utf-8", capture_output=True, env=self.env)

    def version(self):
        return int(self.sql("SELECT version FROM sched_plan").stdout)

    def check_upgrade(self, sched, *release):
        check_upgrade(sched, self.url, self.version, lambda query: self.sql(query).stdout, *release)


@every_release
def test_a_schema(sched, server, release):
    schema = Schema(sched, server, release.folder / "postgres.sql")
    schema.check_upgrade(sched, release)
    if release.format == 2:
        # How a node of that release joins, and begins each batch.
        refusal = schema.sql("""INSERT INTO sched_nodes VALUES (1, 'old', now(), now(), now());
                                UPDATE sched_nodes SET batch = 1 WHERE id = 1""").stderr
        assert "a newer sched has upgraded this cluster" in refusal


def test_a_node_stops_when_a_later_release_upgrades_its_schema(sched, server):
    schema = Schema(sched, server, "postgres.sql")
    node = sched.start("run", "-e", "tick: every 100 ms do print 1", "--state", schema.url, "--replace-plan", "--quiet")
    sched.wait_until(lambda: node.out)
    schema.sql("BEGIN; LOCK sched_nodes; UPDATE sched_plan SET version = 99; COMMIT")
    records = schema.sql("SELECT sum(records) FROM sched_rows").stdout
    assert node.wait(30) == 2
    assert "was written by a newer sched (state version 99; this one knows up to 3)" in node.err
    assert schema.sql("SELECT sum(records) FROM sched_rows").stdout == records


def test_a_schema_after_a_crash_in_its_migration(sched, server):
    schema = Schema(sched, server, "postgres.sql")
    # The migration alters other tables before it comes to this one, and waits.
    with subprocess.Popen(schema.psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          env=schema.env) as lock:
        print("BEGIN; LOCK sched_runs IN ACCESS SHARE MODE; SELECT 1;", file=lock.stdin, flush=True)
        lock.stdout.readline()
        node = sched.start("run", "-e", "daily do print 1", "--state", schema.url)
        sched.wait_until(lambda: schema.sql("SELECT 1 FROM pg_locks WHERE NOT granted").stdout)
        node.kill()
        node.wait()
    schema.check_upgrade(sched)
    # How each batch of that release begins.
    assert "a newer sched has upgraded this cluster" in schema.sql("UPDATE sched_nodes SET sequence = 9").stderr


def test_respelled_jobs_keep_their_times_and_counts(sched, server):
    schema = Schema(sched, server, "phrases/postgres.sql")
    check_phrases(sched, schema.url, "job-a61e6bd0", lambda script: schema.sql(script).stdout)
