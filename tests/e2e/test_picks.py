"""Jenkins's `H` and cronie's `~`: values that a job's name fixes."""
import pytest

AT = ("--zone", "UTC", "--now", "2027-01-01")
NAMES = [f"job{number}" for number in range(40)]


def runs_by_job(sched, *arguments):
    runs = {}
    for run in sched("next", *arguments, "--json", *AT, "--until", "2027-01-01 23:59:59", status=0).objects:
        runs.setdefault(run["job"], []).append(run["at"][11:16])
    return runs


@pytest.mark.parametrize("schedule", ['jenkins "H(10-39)/10 H(3-5) * * *"', "10~39/10 3~5 * * *"])
def test_jobs_that_say_the_same_are_spread_within_the_range(sched, schedule):
    runs = runs_by_job(sched, sched.write("p.sched", "".join(f'{name}: {schedule} do "true"\n' for name in NAMES)))
    for times in runs.values():
        hour, minute = times[0].split(":")
        assert hour in ("03", "04", "05") and 10 <= int(minute) < 20
        assert times == [f"{hour}:{int(minute) + later}" for later in (0, 10, 20)]
    assert len(runs) == len(NAMES) and len({times[0] for times in runs.values()}) > 15
    assert runs_by_job(sched, "-e", f'JOB7: {schedule} do "other"') == {"JOB7": runs["job7"]}


def test_a_name_keeps_its_values_between_releases(sched):
    told = sched("explain", 'backup: jenkins "@daily"', "--json", *AT, status=0).objects[0]
    assert (told["meaning"], told["canonical"]) == ("At 11:52 every day", 'jenkins "@daily"')
    assert [note["kind"] for note in told["notes"]] == ["picked"]


def test_a_crontab_takes_tildes(sched):
    crontab = sched.write("crontab", "".join(f"~ 6 * * * echo {name}\n" for name in NAMES))
    runs = runs_by_job(sched, "--crontab", crontab)
    assert all(len(times) == 1 and times[0].startswith("06:") for times in runs.values())
    assert len({times[0] for times in runs.values()}) > 15


def test_diff_shows_that_a_new_name_moves_the_runs(sched):
    old, new = (sched.write(f"{name}.sched", f'{name}: jenkins "H H * * *" do "true"\n') for name in ("backup", "dump"))
    assert sched("diff", old, old, *AT).returncode == 0
    assert "11:52" in sched("diff", old, new, *AT).stdout


def test_a_scheduler_agrees_with_the_preview_through_a_restart(sched):
    schedule = 'jenkins "H H H 7 *"'
    plan = sched.write("p.sched", "".join(f'{name}: {schedule} do "true"\n' for name in NAMES[:5]) +
                       'follower: after job0 do "true"\ntick: ~/2 * * * * * do print "tick"\n')
    names = [*NAMES[:5], "added"]
    expected = {name: sched("next", f"{name}: {schedule}", "--json", "-n", 1).objects[0]["at"] for name in names}
    expected["follower"] = expected["job0"]

    def listed():
        return {job["job"]: job["next"] for job in sched("list", "--json").objects if job["job"] != "tick"}

    for first in (True, False):
        scheduler = sched.start("run", plan)
        sched.wait_until(lambda: "tick" in scheduler.out)
        if first:
            sched("add", f'added: {schedule} do "true"', status=0)
        sched.wait_until(lambda: listed() == expected)
        scheduler.stop()
