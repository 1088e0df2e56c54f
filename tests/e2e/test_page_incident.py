"""The page when something is wrong, and what a person then does with it."""
import datetime
import glob
import resource
import signal
import time

import pytest
from selenium.webdriver import Keys
from web import Web

pytest_plugins = ["browser"]

HOLD = "until [ -e go ]; do sleep 0.05; done"
LONG_NAME = "reconcile-the-ledgers-of-all-subsidiaries-before-the-quarterly-close"
PLAN = f"""\
backup: every day at 02:30 from 2090-01-01 do [print "saved"]
broken: at 2095-01-01 do "seq 300; exit 4"
held:   at 2095-01-01 do "echo begun; {HOLD}; echo more; sleep 600"
Été:    every 30 mn from 2090-01-01 do [prin ""]
{LONG_NAME}: at 2095-01-01 do [prin ""]
"""


def records(page, job):
    return [(run["run"], run["outcome"]) for run in page.web.lines("history", job=job)[:-1]]


def clock_at(moment):
    offset = datetime.datetime.fromisoformat(moment).timestamp() - time.time()
    return {"LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0], "FAKETIME": f"{offset:+.0f}s",
            "DONT_FAKE_MONOTONIC": "1", "ASAN_OPTIONS": "verify_asan_link_order=0"}


def test_the_dot_is_green_only_while_all_is_well(page, sched):
    page.open(PLAN, "day=2090-03-14&job=backup", width=360)
    page.find("#health.ok")
    page.script("scrollTo(0, 900)")
    sched.write("jobs.sched", PLAN + "late: every blue moon do print 1\n")
    page.says("#alarm", "The saved plan was refused", "jobs.sched:6:")
    assert page.read("#health.failed") and page.in_sight("#alarm") and page.script("return scrollY") > 0
    sched.write("jobs.sched", PLAN)
    page.find("#health.ok")

    # One click before the page can know of the freeze, and one after.
    page.web.process.send_signal(signal.SIGSTOP)
    page.click('[data-order="trigger"]')
    clicked = time.monotonic()
    page.says("#alarm", "does not answer")
    page.click('[data-day="2090-03-17"]')
    page.shows("#day-title", "Friday 17 March 2090")
    page.type("#one-off-time", "18:30" + Keys.ENTER)
    page.says("#one-off-error", "Nothing was done")
    time.sleep(max(0, clicked + 3.2 - time.monotonic()))
    page.web.process.send_signal(signal.SIGCONT)
    page.find("#health.ok")
    page.says("#toast", "othing was done")
    assert records(page, "backup") == [] and page.web.ask("pulse")["jobs"] == 5

    page.web.ask("trigger", job="held")
    page.web.process.terminate()
    page.go("run=held:1")
    page.says("#run .alarm", "The scheduler is stopping", "1 run")
    page.click('#run [data-order="stop"]')
    assert page.web.process.wait(20) == 0


def test_a_failing_store_is_shown_and_takes_no_click(page):
    page.open(PLAN + 'tick: every 100 ms do [prin ""]\n', "job=backup")
    resource.prlimit(page.web.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    page.says("#alarm", "No run can start, because the store fails")
    page.shows("#health.failed", "Store failing")
    page.click('[data-order="trigger"]')
    page.shows("#toast", "Nothing was done, because the store fails.")
    resource.prlimit(page.web.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    page.find("#health.ok")
    assert records(page, "backup") == []


def test_each_day_shows_its_own_misses_and_keeps_its_failures(page, sched):
    plan = 'daily: every day at 09:10 do [prin ""]\nflaky: at 2095-01-01 do [shell "test -e mended"]\n'
    Web(sched, plan, "--zone", "Europe/Paris", env=clock_at("2027-03-12T08:00+01:00")).process.stop()
    page.open(plan, env=clock_at("2027-03-15T12:00+01:00"))
    for day in ("Friday 12", "Saturday 13", "Sunday 14", "Monday 15"):
        page.day_is(f"2027-03-{day[-2:]}", f"{day} March 2027, 1 missed")
    page.shows("[aria-current=date] .entry.missed", "daily 09:10")
    page.shows("#day .row", "09:10 daily 1 run")
    page.shows('#lanes [data-key="daily"] svg', "1 missed", attribute="aria-label")

    page.web.run("flaky")
    sched.write("mended", "")
    for _ in range(5):
        page.web.run("flaky")
    page.shows('#day [data-key="flaky"] .tally', "5 ok", "1 failed", attribute="aria-label")
    page.shows('#day [data-key="flaky"] .mark', "failed", attribute="aria-label")
    page.go("job=flaky")
    page.shows('#job [data-key="Last failure"] a', "#job=flaky&run=flaky%3A1", attribute="href")
    page.shows("#job .chart rect", *["ok"] * 5, "failed", attribute="class")


def test_skips_and_a_pause_hide_no_failure(page, sched):
    page.open(f'slow: every 250 ms do "{HOLD}; rm go; exit 4"\n', "job=slow")
    sched.write("go", "")
    sched.wait_until(lambda: [run["outcome"] for run in page.web.ask("job", job="slow")["latest"]] == ["skipped"] * 5
                     and not (sched.folder / "go").exists())
    page.click('[data-order="pause"]')
    page.shows("#job-list .badge", "running", "paused")
    page.shows("#job-list .mark", "failed", attribute="aria-label")
    page.shows('#job [data-key="Latest"] a', "running", "failed", attribute="class")
    page.shows("#totals a", "1 failing", "1 running", "1 paused")
    page.find("#health.warning")
    page.click('#job-states [data-filter="paused"]')
    page.shows('#job-states [aria-pressed="true"], #job-list .name', "paused 1", "slow")
    sched.write("go", "")


def test_a_one_off_is_one_run_of_its_job(page, sched):
    page.open(PLAN, "day=2090-03-14", env=clock_at("2027-03-15T12:00+01:00"))
    page.web.ask("one-off", job="held", day="2090-03-14", time="07:00")
    soon = datetime.datetime.fromisoformat(page.web.ask("pulse")["now"]) + datetime.timedelta(seconds=2)
    for job in ("broken", "held"):
        page.web.ask("one-off", job=job, day=f"{soon:%F}", time=f"{soon:%T}")
    sched.write("jobs.sched", PLAN.replace("held: ", "; "))
    page.says("#day .coming-runs", "07:00 held its job has left the plan one-off")
    page.go("")
    page.day_is("2027-03-15", "Monday 15 March 2027, 2 failed")
    assert sorted(page.read("#day .row .name")) == ["broken", "held its job has left the plan"]
    assert page.web.ask("history", job="broken")["due"][:19] == f"{soon:%FT%T}"
    assert not [name for name in page.read("#job-list .name, #lanes .name") if name.startswith("once-broken")]


def test_a_double_click_acts_once_and_a_waiting_trigger_shows(page):
    page.open(PLAN, "day=2090-03-14&job=held")
    for hour in ("07:00", "08:00"):
        page.web.ask("one-off", job="held", day="2090-03-14", time=hour)
    page.shows("#day .row time", "07:00", "08:00")
    page.double_click('[data-order="cancel-one-off"]', lambda: page.shows("#day .row time", "08:00"))
    page.double_click('[data-order="pause"]', lambda: page.find('[data-order="resume"]'))
    page.double_click('[data-order="trigger"]', lambda: page.find(".activity .running"))
    page.click_anew('[data-order="trigger"]')
    page.says(".activity .waiting", "1 run waiting for the run before it")
    page.shows("#job .badge", "running", "paused", "waiting")
    page.shows("#day .row time", "08:00")
    page.go("")
    page.says("#day .waiting-runs", "held for the run before it 1 run")
    page.shows('#lanes [data-key="held"] rect', "running", "waiting", attribute="class")
    page.go("job=held")
    page.click('.activity .waiting [data-order="stop"]')
    page.shows(".activity li")
    assert records(page, "held") == [("held:1", "stopped"), ("held:2", "stopped")]


def test_a_running_run_is_followed_stopped_and_run_again(page, sched):
    page.open(PLAN, "", "--state", ":memory:")
    page.web.ask("trigger", job="held")
    page.click("#day a.row")
    page.shows('#run pre, #run [data-key="Attempt"] dd', "1", "begun")
    page.says('#run [data-key="Step"]', 'shell "echo begun;')
    elapsed = page.read('#run [data-key="Elapsed"] dd')
    sched.write("go", "")
    page.shows("#run pre", "begun more")
    sched.wait_until(lambda: page.read('#run [data-key="Elapsed"] dd') != elapsed)
    page.click('#run [data-order="stop"]')
    page.shows("#run header", "held:1 stopped")
    page.click_anew('#run [data-order="rerun"]')
    page.shows("#run header", "held:2 running")
    page.web.ask("stop", job="held")

    page.web.run("broken")
    page.go("run=broken:1")
    page.shows("#run header", "broken:1 failed")
    assert page.script("const pre = document.querySelector('#run pre');"
                       "return pre.scrollTop > 0 && pre.scrollTop + pre.clientHeight >= pre.scrollHeight - 1")
    page.go("run=backup")
    page.shows("#run-body", "This job has not run yet.")
    page.go("run=backup:7")
    page.says("#run-body", "There is no run 'backup:7'")


OUTPUTS = {
    "a \x1b[01;31m\x1b[Kmatch\x1b[m\x1b[K here": "a match here",
    "[\x1b]8;;https://gcc.gnu.org/w\x07-Wall\x1b]8;;\x07] \x1b]0;title\x1b\\x": "[-Wall] x",
    "\x1b[1mbold\x1b(B\x1b[m \x1b[38;5;196mred\x1b[38;2;0;200;0m!\x0f\x1b[?25l\x07": "bold red!",
    "  0% [   ]\r 50% [=  ]\r100% [===]\r\ndone": "100% [===]\ndone",
    "longer text\rshort\x1b[K\nlonger\rab": "short\nabnger",
    "a: 1\nb: 1\n\x1b[2A\x1b[2Ka: 2\n\x1b[2K\x1b[1Gb: 2\n": "a: 2\nb: 2\n",
    "-\b\\\b|\bok\tx": "ok      x",
    "\x1b7wait\x1b8done": "done",
    "before\n\x1b[H\x1b[2J\x1b[3Jafter": "before\nafter",
    "e\u0301🙂z\rxy <b>cut\x1b[3": "xy <b>cut",
    "\x1b[999999999B\x1b[999999999Cx": "\n" * 50 + " " * 240 + "x",
}


def test_output_is_shown_as_a_terminal_would(page, sched):
    page.open('show: at 2095-01-01 do "cat output"\n')
    for number, (output, shown) in enumerate(OUTPUTS.items(), 1):
        sched.write("output", output)
        page.go("run=" + page.web.run("show")["run"])
        page.shows("#run header", f"show:{number} ok")
        assert page.find("#run pre").get_property("textContent") == shown
    page.go("run=show:1")
    page.shows("#run pre .red.bold", "match")


def test_a_job_shows_what_it_does_and_no_secret(page):
    page.open('tell: does [post https://example.org/hunter1 header "Key" "hunter2"]\n'
              'a: at 2095-01-01 do [print :pin] >> tell with [pin: "hunter3"] timeout 5 mn retry 2'
              ' on-failure get https://example.org/hunter4\n', "job=a")
    page.shows('#job [data-key="Does"] samp', "print :pin >> tell", "tell: post https://example.org")
    page.shows('#job [data-key="Options"] dd',
               "with [pin: ***] timeout 5 minutes retry 2 on-failure get https://example.org")
    assert "hunter" not in str(page.web.ask("job", job="a"))


def test_the_timeline_shows_overlaps_and_waits(page, sched):
    page.open(f'twin: at 2095-01-01 do "{HOLD}" overlap allow\nsolo: at 2095-01-01 do "{HOLD}"\n')
    for job in ("twin", "twin", "solo", "solo"):
        page.web.ask("trigger", job=job)
    page.shows('#lanes [data-key="solo"] rect', "running", "waiting", attribute="class")
    time.sleep(0.3)
    sched.write("go", "")
    page.shows("#lanes svg[role=img]", "2 ok; some overlap", "2 ok, 1 wait", attribute="aria-label")
    assert len(set(page.read('#lanes [data-key="twin"] rect', "y"))) == 2
    page.click('[data-sight="day"]')
    page.says(".axis", "06:00", "12:00")
    page.click('[data-sight="fit"]')
    page.click('#lanes [data-run="twin:2"]')
    page.shows("#run header", "twin:2 ok")


CHAIN = f"""\
extract: every day at 06:00 from 2020-01-01 do "{HOLD}"
report:  after extract do [prin ""]
repair:  manual do [prin ""]
"""


def test_a_job_shows_what_it_waits_for_and_what_waits_for_it(page, sched):
    page.open(CHAIN.replace("after extract", "every day at 06:00:01 after extract"), "job=extract",
              env=clock_at("2027-03-15T05:59:58+01:00"))
    page.shows('#job [data-key="Awaited by"] a', "report")
    page.click('#job [data-key="Awaited by"] a')
    page.shows('#job [data-key="Waits for"] a', "extract")
    page.says(".activity .waiting", "1 run waiting for extract")
    page.says("#day .waiting-runs", "report for extract")
    sched.write("go", "")
    page.shows("#day .past-runs .mark", "ok", attribute="aria-label")
    page.go("job=repair")
    page.shows("#job h2, #job code", "repair", "manual")


def test_a_backfill_is_counted_started_followed_and_stopped(page, sched):
    page.open(CHAIN.replace(HOLD, HOLD + "; rm go"), "job=extract", env=clock_at("2027-03-15T12:00+01:00"))
    page.click("[data-backfill]")
    page.type("#backfill-from", "2027-03-10" + Keys.ENTER)
    page.shows("#backfill-count p", "extract: 5 runs", "report: 5 runs")
    assert records(page, "extract") == [] and page.axe_findings() == []
    page.click("#backfill-submit")
    page.says("#backfills", "Backfill of extract Wed 10 Mar", "0 of 5, running")
    sched.write("go", "")
    page.shows("#backfills progress", "1", "1", attribute="value")
    page.click('[data-order="stop-backfill"]')
    page.says("#backfills", "of 5, stopped")


def test_all_jobs_are_paused_for_a_while(page):
    page.open(PLAN)
    page.click("#open-pause-all")
    page.type("#pause-length", "soon" + Keys.ENTER)
    page.says("#pause-all .form-error", "'soon' is no length for a pause")
    page.click('[data-length="4 h"]')
    page.click("#pause-all [type=submit]")
    page.says("#pauses", "5 jobs paused; the first to resume")
    page.find("#health.warning")
    end = datetime.datetime.fromisoformat(page.web.ask("list", job="backup")["paused_until"])
    assert end.timestamp() == pytest.approx(time.time() + 4 * 3600, abs=60)
    page.click('[data-order="resume-all"]')
    page.find("#health.ok")


def test_a_filter_holds_through_a_grouped_row_and_a_reload(page):
    page.open(PLAN + 'bad: every day at 23:59:59 do [fail "no"]\n', width=360)
    for job in ["backup"] + ["bad"] * 52:
        page.web.run(job)
    page.click('#day [data-filter="failed"]')
    page.shows("#day .row .name", "bad")
    page.find('#day [data-key="bad"] a').send_keys(Keys.ENTER)
    page.shows("#day .pager span", "1–50 of 52")
    assert page.read(".coming-runs, #job h2") == [] and page.in_sight(".group-head")
    page.press(Keys.TAB, Keys.TAB)
    page.shows(":focus[aria-pressed=true]", "52 failed")
    page.click('#day [aria-label="next page"]')
    page.shows("#day .pager span", "51–52 of 52")
    assert page.in_sight("#day .row")

    page.type("#job-filter", "ete")
    page.shows("#job-list .name", "Été")
    page.browser.refresh()
    page.shows("#day [aria-pressed=true], #job-list .name", "Été", "52 failed")
    assert page.find("#job-filter").get_property("value") == "ete"


def test_nothing_is_cut_on_a_small_phone(page):
    page.open(PLAN, f"day=2090-09-20&job={LONG_NAME}", width=320)
    page.web.ask("one-off", job=LONG_NAME, day="2090-09-20", time="18:30:15")
    page.find("#day .row")
    page.type("#one-off-time", "11:30pm")
    assert page.script("return [...document.querySelectorAll('#one-off-time, #job h2, #month-scope, .calendar-head,"
                       " .job-line .name, .row .name, #lanes .name')].filter((e) => e.scrollWidth > e.clientWidth)"
                       ".map((e) => e.outerHTML)") == []
    assert page.script("return document.documentElement.scrollWidth") == 320
    page.click("#next-month")
    assert page.in_sight("#next-month")

    page.go("day=2090-10-29&job=Été")
    page.says("#day .coming-runs", "01:30 Été 02:00 UTC+02:00 Été 02:30 UTC+02:00 Été 02:00 UTC+01:00 Été")
    page.emulate(1440)
    page.browser.refresh()
    page.find(".job-line")
    page.press(Keys.TAB * 6)
    page.find("#job-filter:focus")


def test_the_bar_holds_no_token_and_a_restart_locks_no_page_out(page, sched):
    page.open(PLAN, "job=backup")
    copied = page.browser.current_url
    assert copied == f"http://127.0.0.1:{page.web.port}/#job=backup"
    page.web.process.stop()
    page.find("#health.failed")
    page.web = Web(sched, PLAN, endpoint=page.web.port)
    page.find("#health.ok")
    page.visit(copied)
    page.click('[data-order="trigger"]')
    page.shows("#toast", "Triggered backup")

    page.script("localStorage.clear(); sessionStorage.clear()")
    page.browser.refresh()
    page.shows("#gate:not([hidden]) h1", "This page needs a token")
    assert page.read(".job-line") == [] and page.axe_findings() == []
    page.type("#gate-token", "wrong" + Keys.ENTER)
    page.says("#gate-error", "That token is wrong")
    page.type("#gate-token", page.web.read_token + Keys.ENTER)
    page.shows("#job h2", "backup")
    assert page.find("#reads-only").is_displayed()
    assert page.script("return [...document.querySelectorAll('.steers')].filter((e) => e.checkVisibility())") == []


def test_axe_finds_nothing_serious(page, sched):
    page.open(PLAN, "job=broken")
    page.web.run("broken")
    page.web.ask("pause", job="backup")
    for _ in range(2):
        page.web.ask("trigger", job="held")
    sched.write("jobs.sched", PLAN + "late: every blue moon do print 1\n")
    page.find("#alarm p")
    page.find(".chart")
    for width, scheme in [(1440, "light"), (360, "dark")]:
        page.emulate(width, scheme)
        assert page.axe_findings() == []
        page.go("job=held&run=broken:1")
        page.find("#run[open] pre")
        assert page.axe_findings() == []
        page.press(Keys.ESCAPE)
        page.find(".activity .waiting")
    page.web.ask("stop", job="held")
