"""A job whose schedule is slow to search holds up no other."""
import json


def barren(rules):
    return " also ".join(f"every {days} d not [easter uk-holidays mon-sun] else next" for days in range(2, rules + 2))


def test_a_job_with_too_many_rules_is_refused(sched):
    scheduler = sched.start("run", "-e", 'at startup do print "up"', "--stay")
    sched.wait_until(lambda: sched("status").returncode == 0)
    refused = sched("add", f'{barren(101)} do print "x"', status=2)
    assert refused.stderr == "sched: error: this job is over the limit of 100 rules for an added job\n"
    assert "would never run" in sched("add", f'{barren(3)} do print "x"', status=2).stderr
    added = json.loads(sched("add", f'{barren(3)} also in 1 h do print "x"', "--json", status=0).stdout)
    assert added["next"]
    assert scheduler.stop() == 0
