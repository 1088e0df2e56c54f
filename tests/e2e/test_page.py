"""The page in real headless Chromium, used as a person would use it."""
import pytest
from selenium.webdriver import Keys

pytest_plugins = ["browser"]

MARCH = "day=2090-03-14"
PLAN = """\
quiet: [22:00 - 06:00]
backup:  every day at 02:30 from 2090-01-01 do [print "saved"]
payroll: every month on #25 at 09:00 from 2090-01-01 do [print "paid"]
poll:    every second from 2090-01-01 do [print "tick"]
hostile: at 2095-01-01 do [print "<script>document.title = 'run'</script><img src=x onerror=alert(1)> é"]
flaky:   at 2095-01-01 do [shell "echo dumped"] >> [shell "echo full >&2; exit 3"] retry 1 after 10 ms
held:    at 2095-01-01 do "until [ -e go ]; do sleep 0.05; done"
done:    in 10 ms do [print "done"]
"""


def test_the_month_shows_all_jobs_or_one(page):
    page.open(PLAN, MARCH)
    page.shows("#month-title", "March 2090")
    page.day_is("2090-03-25", "Saturday 25 March 2090, 86,402 coming")
    page.day_is("2090-03-26", "Sunday 26 March 2090, 82,801 coming")
    page.shows('[data-day="2090-03-25"] .entry', "poll ×86K", "backup 02:30", "payroll 09:00")
    page.click('#job-list [data-key="payroll"] a')
    page.shows(".day .entry", "payroll 09:00")
    page.shows("#month-scope", "payroll")
    page.click("#next-month")
    page.day_is("2090-04-25", "Tuesday 25 April 2090, 1 coming")
    page.browser.refresh()
    page.day_is("2090-04-24", "Monday 24 April 2090")
    page.click('[aria-label="Show all jobs"]')
    page.day_is("2090-04-24", "Monday 24 April 2090, 86,401 coming")
    origin = page.web.address.split("?")[0]
    assert all(name.startswith(origin) for name in
               page.script("return performance.getEntriesByType('resource').map((entry) => entry.name)"))


def test_a_day_opens_to_its_runs_and_a_dense_one_is_paged(page):
    page.open(PLAN, MARCH)
    page.click('[data-day="2090-03-25"]')
    page.shows("#day-title", "Saturday 25 March 2090")
    page.shows("#day .row", "00:00 poll 86,400 runs", "02:30 backup", "09:00 payroll")
    page.click('#day [data-key="poll"] a')
    page.shows("#day .pager span", "1–50 of 86,400")
    page.click('#day [aria-label="next page"]')
    page.shows("#day .pager span", "51–100 of 86,400")
    assert page.read("#day .row time")[::49] == ["00:00:50", "00:01:39"]


def test_a_job_is_explained_run_paused_and_resumed(page, sched):
    page.open(PLAN, "day=2090-03-14&job=backup")
    meaning = sched("explain", "every day at 02:30 from 2090-01-01", "--json", "--zone", "Europe/Paris").objects[0]
    page.shows('#job .meaning, #job-list [data-key="backup"] .meaning', meaning["meaning"], meaning["meaning"])
    page.shows("#job code", meaning["canonical"])
    assert page.read('#job [data-key="Next"] a')[:2] == ["Sun 1 Jan 2090 02:30", "Mon 2 Jan 2090 02:30"]
    page.shows('#job-list [data-key="done"] .badge', "finished")

    page.click('[data-order="pause"]')
    page.shows('#job .badge, #job-list [data-key="backup"] .badge', "paused", "paused")
    page.day_is("2090-03-14", "Tuesday 14 March 2090")
    assert {job["job"]: job["state"] for job in sched("list", "--json").objects}["backup"] == "paused"
    page.press(Keys.ENTER)  # The button has kept the focus, and now says Resume.
    page.day_is("2090-03-14", "Tuesday 14 March 2090, 1 coming")

    page.click('#job-list [data-key="held"] a')
    page.shows("#job h2", "held")
    page.click('[data-order="trigger"]')
    page.shows("#job .badge", "running")
    sched.write("go", "")
    page.shows("#job .badge", "scheduled")
    page.shows('#job-list [data-key="held"] .mark', "ok", attribute="aria-label")


def test_a_past_run_shows_its_steps_attempts_and_output(page):
    page.open(PLAN)
    page.web.run("flaky")
    page.web.run("backup")
    page.find("[aria-current=date] .entry.failed")
    page.click('#day [data-filter="failed"]')
    page.shows("#day .row .name", "flaky")
    page.click("#day a.row")
    page.shows("#run header", "flaky:1 failed")
    page.shows("#run .steps .mark", "ok", "failed", "failed", attribute="aria-label")
    page.shows("#run .steps td:nth-child(2)", "1", "1", "2")
    page.shows('#run [data-key="Attempts"] dd, #run [data-key="Exit status"] dd', "2", "3")
    page.shows('#run [data-key="Started"] dd', page.web.ask("logs", job="flaky:1")["started"][11:23])
    page.shows("#run pre", "dumped full full")
    page.press(Keys.ESCAPE)
    page.shows("#run[open]")
    page.shows(":focus .name", "flaky")


def test_output_names_and_phrases_stay_text(page):
    page.open(PLAN, "job=<img src=x>")
    page.shows("#job h2", "<img src=x>")
    page.web.run("hostile")
    page.script("location.hash = 'run=hostile:1'")
    page.shows("#run pre", "<script>document.title = 'run'</script><img src=x onerror=alert(1)> é")
    page.press(Keys.ESCAPE)
    page.type("#phrase", "every day with [tag: {<img src=x>}]")
    page.sched.wait_until(lambda: "with [tag: ***]" in "".join(page.read("#explanation code")))
    page.type("#phrase", " not <img src=x>")
    page.sched.wait_until(lambda: "<img src=x>" in "".join(page.read("#phrase-marks")))
    assert page.browser.title == "sched"
    assert page.read("body script, body img:not(h1 img)") == []


def test_a_click_on_a_day_adds_a_one_off(page, sched):
    page.open(PLAN, "day=2090-03-14&job=payroll")
    page.click('[data-day="2090-03-17"]')
    page.type("#one-off-time", "teatime" + Keys.ENTER)
    page.shows("#one-off-error", "'teatime' is not a time of day: write 18:30 or 6:30pm.")
    page.type("#one-off-time", "6:30pm" + Keys.ENTER)
    page.shows('[data-day="2090-03-17"] .entry', "payroll 18:30")
    page.shows("#day .row", "18:30 payroll one-off")
    added = [job for job in sched("list", "--json").objects if job["added"]]
    assert [job["next"] for job in added] == ["2090-03-17T18:30:00+01:00"]
    page.click('[data-order="cancel-one-off"]')
    page.day_is("2090-03-17", "Friday 17 March 2090")
    page.script("location.hash = 'day=2020-01-01'")
    page.find("#one-off[hidden]")


def test_a_phrase_is_explained_as_it_is_typed(page):
    page.open(PLAN, "day=2090-03-14&job=hostile")
    page.type("#phrase", "every 6 hours on friday not quiet")
    page.day_is("2090-03-17", "Friday 17 March 2090, 2 runs of the phrase")
    page.click('[data-day="2090-03-17"]')
    page.shows("#day .preview-runs time", "12:00", "18:00")
    page.type("#phrase", "0 9 * * 1-5")
    page.shows('#explanation [data-key="Cron"] dd', "0 9 * * 1-5")
    page.shows("#day .preview-runs time", "09:00")

    # Before the fault: a character of two bytes, and one of four that is also two UTF-16 units.
    page.type("#phrase", "")
    page.browser.execute_cdp_cmd("Input.insertText", {"text": 'every day with [a: "é🙂"] not tusday at 9'})
    page.shows("#phrase-marks mark", "tusday")
    page.shows(".fault b", "did you mean 'tuesday'?")
    page.shows("#phrase", "true", attribute="aria-invalid")
    page.shows(".entry.preview")
    word, message = page.find("#phrase-marks mark").rect, page.find(".fault").rect
    assert message["y"] > word["y"] and message["x"] <= word["x"] < message["x"] + message["width"]


def test_the_keyboard_moves_through_the_grid(page):
    page.open(PLAN, MARCH)
    page.click("#phrase")
    page.press(Keys.TAB * 4)
    for key, day in [("", "03-14"), (Keys.RIGHT, "03-15"), (Keys.DOWN, "03-22"), (Keys.HOME, "03-20"),
                     (Keys.END, "03-26"), (Keys.DOWN, "04-02"), (Keys.LEFT * 2, "03-31"), (Keys.PAGE_UP, "02-28")]:
        page.press(key)
        page.shows("[role=grid] [role=gridcell][aria-selected=true]:focus-visible", f"2090-{day}", attribute="data-day")
    assert page.browser.switch_to.active_element.value_of_css_property("outline-style") == "solid"
    page.shows("#day-title", "Tuesday 28 February 2090")
    page.press(Keys.ENTER, Keys.TAB, "backup", Keys.TAB, "13:00", Keys.ENTER)
    page.shows("#day .row .name", "poll", "backup", "backup")


def test_a_long_list_is_filtered_and_updates_keep_focus_and_scroll(page, sched):
    page.open("".join(f'job-{index:05}: at 2095-01-01 do [prin ""]\n' for index in range(20_000)))
    page.shows("#job-list .pager span", "1–50 of 20,000")
    page.type("#job-filter", "JOB-123")
    page.shows("#job-list .pager span", "1–50 of 100")
    page.click('#job-list [aria-label="next page"]')
    page.script("arguments[0].focus()", page.find('#job-list [data-key="job-12380"] a'))
    scrolled = page.script("return document.getElementById('job-list').scrollTop")
    sched("pause", "job-12381", status=0)
    page.shows('#job-list [data-key="job-12381"] .badge', "paused")
    page.shows(":focus .name", "job-12380")
    assert page.script("return document.getElementById('job-list').scrollTop") == scrolled > 0
    page.click('#job-states [data-filter="paused"]')
    page.shows("#job-list .name", "job-12381")

    page.web.process.stop()
    page.shows("#alarm", "The scheduler does not answer. What you see may be out of date.")


@pytest.mark.parametrize("width, scheme", [(360, "dark"), (1000, "light")])
def test_it_fits_narrow_screens_in_light_and_dark_and_names_its_zone(page, width, scheme):
    page.open(PLAN, "day=2090-03-14&job=poll", width=width, scheme=scheme)
    page.type("#phrase", "every weekday at 9am except us-holidays also every saturday at noon")
    page.find("#explanation .meaning")
    page.find("#job code")
    page.script("scrollTo(0, 500)")
    zone = page.find("#zone")
    assert zone.text.startswith("Europe/Paris")
    assert page.script("const box = arguments[0].getBoundingClientRect();"
                       "return box.top >= 0 && box.right <= innerWidth", zone)
    assert page.script("return document.documentElement.scrollWidth") <= width
    red = int(page.script("return getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))
    assert (red < 64) == (scheme == "dark")
