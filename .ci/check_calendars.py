"""Holds sched to a folder of public calendars, whose expected.tsv lists a year of each one's dates and windows.

usage: check_calendars.py SCHED FOLDER
"""
import csv
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

STEP = timedelta(minutes=15)


def occurrences(program, folder, row, rule):
    year = int(row["year"])
    listed = subprocess.run([program, "next", f'{rule} on %"{folder / row["file"]}"', "--zone", row["zone"],
                             "--now", f"{year - 1}-12-31 23:59:59", "--until", f"{year}-12-31"],
                            stdout=subprocess.PIPE, text=True, check=True)
    return set(listed.stdout.split())


def quarters(window):
    begin, end = map(datetime.fromisoformat, window.split("/"))
    return {(begin + STEP * index).isoformat() for index in range((end - begin) // STEP)}


def differences(program, folder, row):
    if row["timed_events"]:
        expected = set().union(*map(quarters, row["timed_events"].split()))
        return occurrences(program, folder, row, "every 15 minutes") ^ expected
    days = {time[:10] for time in occurrences(program, folder, row, "every day")}
    return (days ^ set(row["all_day_dates"].split())) - set(row["doubtful_dates"].split())


def main(program, folder):
    with open(folder / "expected.tsv", encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    wrong = {row["file"]: found for row in rows if (found := differences(program, folder, row))}
    for name, found in wrong.items():
        print(f"{name}: differs at {' '.join(sorted(found)[:10])}")
    print(f"calendars: {len(rows) - len(wrong)} of {len(rows)} right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
