"""The standard library's holidays, against the Python package `holidays` and against QuantLib."""
import datetime
import glob
import sys

import holidays
import pytest

# Debian 13 packages it as an egg that is not on the path.
sys.path += glob.glob("/usr/lib/python3/dist-packages/QuantLib-*.egg")
import QuantLib  # noqa: E402

YEARS = range(2025, 2041)


def with_juneteenth(days):
    """Releases of the package from before 2021 lack it."""
    for year in range(2025, 2041):
        day = datetime.date(year, 6, 19)
        days |= {day, day + datetime.timedelta({5: -1, 6: 1}.get(day.weekday(), 0))}
    return days


def outside_source(name):
    years = range(2024, 2042)
    if name == "us":
        return with_juneteenth(set(holidays.US(years=years)))
    if name == "uk":
        return set(holidays.England(years=years) if hasattr(holidays, "England")
                   else holidays.UK(subdiv="ENG", years=years))
    return set({"de": holidays.Germany, "fr": holidays.France}[name](years=years))


@pytest.mark.parametrize("name", ["us", "uk", "de", "fr"])
def test_holidays_from_2025_to_2040(sched, name):
    listed = sched("next", f"every day on {name}-holidays", "--now", "2024-12-31 12:00", "--until", "2040-12-31")
    assert [line[:10] for line in listed.lines] == sorted(
        str(day) for day in outside_source(name) if 2025 <= day.year <= 2040)


def days_of(sched, name):
    listed = sched("next", f"every day on {name}-holidays", "--now", "2024-12-31 12:00", "--until", "2040-12-31")
    return [datetime.date.fromisoformat(line[:10]) for line in listed.lines]


def each_year(month, day):
    return {datetime.date(year, month, day) for year in YEARS}


# What the law has added since the oldest release of the package that is tested against.
NEWER_DAYS = {"it": each_year(10, 4), "pl": each_year(12, 24)}
# Palm Sunday is no holiday in law, and Great Prayer Day has been none since 2024.
FORMER_DAYS = {"dk": ("Palmesøndag", "Store bededag")}


@pytest.mark.parametrize("name", ["at", "au", "be", "cz", "dk", "es", "it", "lu", "no", "pl", "pt"])
def test_more_countries_from_2025_to_2040(sched, name):
    options = {"no": {"include_sundays": False}, "es": {"observed": False}}.get(name, {})
    source = getattr(holidays, name.upper())(years=YEARS, **options)
    days = {day for day, title in source.items() if title not in FORMER_DAYS.get(name, ())}
    if name == "au" and hasattr(source, "subdivisions"):  # Later releases leave the observed days to the states.
        states = [set(holidays.AU(years=YEARS, subdiv=state)) for state in source.subdivisions]
        days |= {day for day in set.intersection(*states) if day.weekday() < 5}
    if name == "es":  # A Sunday, which later releases leave out, as that year's decree does.
        days.add(datetime.date(2025, 10, 12))
    assert days_of(sched, name) == sorted(days | NEWER_DAYS.get(name, set()))


def closed_weekdays(calendar):
    days = calendar.holidayList(QuantLib.Date(1, 1, YEARS[0]), QuantLib.Date(31, 12, YEARS[-1]))
    return {datetime.date.fromisoformat(day.ISO()) for day in days}


@pytest.mark.parametrize("name, calendar", [
    ("nyse", QuantLib.UnitedStates(QuantLib.UnitedStates.NYSE)),
    ("target", QuantLib.TARGET()),
    ("ca", QuantLib.Canada(QuantLib.Canada.Settlement)),
], ids=["nyse", "target", "ca"])
def test_closed_weekdays_from_2025_to_2040(sched, name, calendar):
    days = closed_weekdays(calendar) - {datetime.date(2025, 1, 9)}  # A day of mourning, in later releases.
    if name == "ca":  # Banks also keep two provincial days.
        days = {day for day in days if day.month not in (2, 8)}
    assert [day for day in days_of(sched, name) if day.weekday() < 5] == sorted(days)
