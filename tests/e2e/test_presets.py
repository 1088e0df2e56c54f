"""The values of `with` reach the job, and nothing that shows it."""
import pytest

RULES = ('*/7 9 1-7 * 1 with [key: "{0}" pin: 73737] also 0 0 */2 * 1 with [key: "{0}"] '
         'also */7 * * * * with [key: "{0}"] also every day at {1} with [key: "{0}"]')
JOB = f'a: {RULES} do print :key with [other: "{{0}}"]\n'


@pytest.mark.parametrize("words", [
    ["explain", "p.sched"], ["explain", "p.sched", "--json"], ["explain", "p.sched", "--why", "tomorrow"],
    ["explain", RULES.format("hunter2", 8)], ["diff", "p.sched", "q.sched", "--until", "tomorrow"],
    ["diff", "p.sched", "q.sched", "--until", "tomorrow", "--json"],
    ["calendar", "p.sched", "--ics"], ["calendar", RULES.format("hunter2", 8), "--ics"], ["next", "p.sched"],
    ["check", "p.sched", "--json"],
], ids=" ".join)
def test_a_preview_shows_no_value(sched, words):
    sched.write("p.sched", JOB.format("hunter2", 8))
    sched.write("q.sched", JOB.format("hunter3", 9))
    done = sched(*words)
    shown = (done.stdout + done.stderr).replace("\n ", "")
    assert done.returncode in (0, 1) and done.stdout
    assert "hunter" not in shown and "73737" not in shown


def test_a_scheduler_shows_the_names_and_passes_on_the_values(sched):
    sched.write("p.sched", JOB.format("hunter2", 8))
    process = sched.start("run", "p.sched")
    sched.wait_until(lambda: sched("trigger", "a", "--wait").returncode == 0)
    sched.wait_until(lambda: "hunter2\n" in process.out)
    assert "with [key: *** pin: ***]" in sched("list", "--json").objects[0]["schedule"]
    for words in (["list"], ["list", "--json"], ["history", "--json"], ["why", "a", "tomorrow"], ["status"]):
        assert "hunter2" not in sched(*words, status=0).stdout
    assert "hunter2" not in process.err
