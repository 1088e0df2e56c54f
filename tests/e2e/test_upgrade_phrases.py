"""State of release 98fe770 with phrases that are now read otherwise, and a crash in the middle of an upgrade."""
from test_upgrade import FIXTURE, check_file, run_sql

# Each named job's next run, as that release listed it. Those with none are paused.
NEXT = {
    "counted": None,
    "ends": "2090-01-06T09:09:27.164+01:00",
    "Été": "2090-01-01T00:00:00+01:00",
    "fortnight": "2090-01-15T00:00:00+00:00",
    "job-8d87e797": "2090-01-02T00:00:00+01:00",
    "quarters": "2090-04-01T00:00:00+02:00",
    "quartz": "2090-01-28T10:15:00+01:00",
    "range": None,
    "Rappel-à-Zoé": "2090-01-28T10:15:00+00:00",
}


def check_phrases(sched, state, unnamed, sql):
    """The plan is respelled as the changelog says. `unnamed` is the added job that has no name of its own."""
    def ask(*command):
        return sched(*command, "--state", state, status=0)

    def next_runs():
        return {job["job"]: job["next"] for job in ask("list", "--json").objects}

    starts = "SELECT sum(start) FROM sched_rows"
    defined = sql(starts)
    expected = {**NEXT, unnamed: "2090-01-01T00:00:00+00:00"}
    assert next_runs() == expected
    plan = sched.write("plan.sched", (FIXTURE / "phrases/respelled.sched").read_text())
    scheduler = sched.start("run", plan, "--state", state, "--quiet")
    sched.wait_until(lambda: sched("trigger", "rappel-à-zoé", "--wait", "--state", state).returncode == 0)
    assert next_runs() == expected
    assert ask("resume", "range", "--json").objects[0]["next"] == "2090-01-06T09:00:00+00:00"
    ask("resume", "counted")
    sched.wait_until(lambda: '"finished"' in ask("list", "--json").stdout)
    assert scheduler.stop() == 0
    assert scheduler.out == 'Rappel-à-Zoé: héllo "; do x\n' + 2 * "counted: counted\n"
    assert {run["job"] for run in ask("history", "--json").objects} == {"counted", "Rappel-à-Zoé"}
    assert sql(starts) == defined


def test_respelled_jobs_keep_their_times_and_counts(sched):
    run_sql(sched, (FIXTURE / "phrases/sqlite.sql").read_text())
    check_phrases(sched, "state.db", "job-1aa2c64d", lambda script: run_sql(sched, script))


def test_a_crash_in_the_migration_loses_nothing(sched):
    run_sql(sched, (FIXTURE / "sqlite.sql").read_text())
    # Half way through, the migration spills a large write to the disk and then never ends.
    run_sql(sched, """CREATE TABLE ballast (bytes);
        CREATE VIEW endless AS WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up) SELECT n FROM up;
        CREATE TRIGGER stall AFTER UPDATE ON sched_standings BEGIN
          INSERT INTO ballast SELECT zeroblob(1000000) FROM endless LIMIT 100; SELECT count(*) FROM endless; END""")
    scheduler = sched.start("run", sched.write("plan.sched", (FIXTURE / "plan.sched").read_text()),
                            "--state", "state.db")
    sched.wait_until(lambda: sum(path.stat().st_size for path in sched.folder.glob("state.db*")) > 10_000_000)
    scheduler.kill()
    scheduler.wait()
    assert run_sql(sched, "SELECT count(*) FROM ballast") == 0
    run_sql(sched, "DROP TRIGGER stall")
    check_file(sched)
