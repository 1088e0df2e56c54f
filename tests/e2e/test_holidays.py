"""The standard library's holidays, against the Python package `holidays`."""
import datetime

import holidays
import pytest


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
