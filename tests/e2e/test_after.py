"""Jobs that wait for jobs, as an operator meets them."""
from test_on_call import each_store, job, outcomes, records, serve

# `extract` ends when the file `verdict` is there, with that as its exit status.
PLAN = """\
extract: in 200 ms do file: shell {until [ -s verdict ]; do sleep 0.02; done; echo $SCHED_RUN.csv; exit $(cat verdict)}
load: after extract do print :file
report: in 300 ms after load do print "report"
"""


def check_failure_and_rerun(sched, ask):
    sched.wait_until(lambda: job(ask, "report")["awaited"] == ["load"])
    assert job(ask, "load")["waits_for"] == "upstream"
    assert "a run waits for extract" in ask("list", "load").stdout
    assert "waits for extract" in ask("status").stdout
    due = records(ask, "extract")[0]["due"]
    assert "waiting for 'extract'" in ask("why", "load", due).stdout

    sched.write("verdict", "1")
    sched.wait_until(lambda: outcomes(ask, "report") == ["skipped"])
    why = ask("why", "load", due, "--json").objects[0]
    assert (why["verdict"], why["run"]["cause"]) == ("upstream", "upstream") and "extract:1" in why["text"]

    sched.write("verdict", "0")
    ask("rerun", "extract:1", "--wait", "--alone", status=0)
    ask("rerun", "extract:1", "--wait", status=0)
    sched.wait_until(lambda: outcomes(ask, "report") == ["skipped", "ok"])
    ask("trigger", "extract", "--wait", status=0)
    sched.wait_until(lambda: outcomes(ask, "load") == ["skipped", "ok", "ok"])
    ask("rerun", "load:2", "--wait", "--alone", status=0)
    printed = [ask("logs", f"load:{number}", "--json").objects[0]["output"] for number in (2, 3, 4)]
    assert printed == ["extract:3.csv\n", "extract:4.csv\n", "extract:3.csv\n"]
    assert outcomes(ask, "report") == ["skipped", "ok"]


@each_store
def test_a_failure_skips_what_is_after_it_until_it_is_run_again(sched, state):
    serve(sched, PLAN, *state)
    check_failure_and_rerun(sched, sched)


def test_runs_at_startup_pair_within_one_start(sched):
    between = "".join(f"j{index}: at startup do []\n" for index in range(300))
    sched.write("plan.sched",
                f"a: at startup after z do print :run\n{between}z: at startup do run: {{echo $SCHED_RUN}}\n")
    for number in (1, 2):
        assert f"a: z:{number}" in sched("run", "plan.sched", "--quiet", status=0).lines
