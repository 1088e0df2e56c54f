"""usage: busday.py FIRST_DAY STEPS HOLIDAY...

Times numpy's busday_offset on one array of the days of business_timing.hpp, and prints what that prints.
"""
import sys
import timeit

import numpy

first, steps = int(sys.argv[1]), int(sys.argv[2])
days = (first + numpy.arange(100_000) ** 2 % 3643).astype("datetime64[D]")
calendar = numpy.busdaycalendar(holidays=sys.argv[3:])
roll = "backward" if steps > 0 else "forward"
took = min(timeit.repeat(lambda: numpy.busday_offset(days, steps, roll, busdaycal=calendar), number=1, repeat=10))
print(took * 1e9 / len(days), numpy.busday_offset(days, steps, roll, busdaycal=calendar).astype("int64").sum())
