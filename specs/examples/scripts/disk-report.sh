#!/bin/sh
# SET SCHEDULE "every weekday at 08:00"
# SET SCHEDULE "last day of every month at 18:00"
#
# A script that schedules itself: `sched run specs/examples/scripts` makes it a job.
df -h .
