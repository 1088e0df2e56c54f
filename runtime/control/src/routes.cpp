// Every request, on the socket and over HTTP: who may send it, what answers it, and what it takes and gives.
#include <array>

#include "handlers.hpp"

namespace sched::control {
namespace {

// clang-format off
constexpr auto all_routes = std::to_array<Route>({
    {"list", answer_list, Access::read, "Jobs, by name",
     "{job?: string, prefix?: string, limit?: integer, after?: string, details?: boolean}", "job"},
    {"status", answer_status, Access::read, "Whether the scheduler is up and well",
     "{jobs?: boolean}", "status"},
    {"history", answer_history, Access::read, "The latest records, oldest first",
     "{job?: string, n?: integer, from?: string, until?: string, since?: string, zone?: string, failed?: boolean}",
     "record"},
    {"days", answer_days, Access::read, "The occurrences of the last days, by outcome",
     "{job?: string, n?: integer, zone?: string}", "day"},
    {"logs", answer_logs, Access::read, "Runs with their steps and output",
     "{job: string, n?: integer, exact?: boolean, zone?: string}", "log"},
    {"why", answer_why, Access::read, "What became of a job at a moment",
     "{job: string, moment: string, zone?: string}", "answer"},
    {"stats", answer_stats, Access::read, "Durations and failures, by job",
     "{job?: string, since?: string, zone?: string}", "stats"},
    {"backfills", answer_backfills, Access::read, "The backfills that are going, and each job's last",
     "{job?: string, zone?: string}", "backfill"},
    {"explain", answer_explain, Access::read, "What a phrase means. A `schedule` is read as `add` reads it",
     "{phrase?: string, schedule?: string, zone?: string, now?: string, n?: integer, shortest?: string}", "reading"},
    {"add", answer_add, Access::steer, "Add one job, or all of `jobs` or none. Each calls an open function of the plan",
     "parts & {jobs?: parts[], replace?: boolean, shortest?: string}", "added"},
    {"remove", answer_remove, Access::steer, "Remove added jobs: all of them or none",
     "{job?: string, jobs?: string[], prefix?: string}", "receipt"},
    {"trigger", answer_trigger, Access::steer, "Run a job now",
     "{job: string, wait?: boolean, alone?: boolean, due?: string, zone?: string}", "receipt"},
    {"rerun", answer_rerun, Access::steer, "Repeat a run",
     "{run: string, wait?: boolean, alone?: boolean}", "receipt"},
    {"backfill", answer_backfill, Access::steer, "Run the occurrences of a past span, or stop doing so",
     "{job: string, from?: string, until?: string, zone?: string, all?: boolean, parallel?: integer, "
     "dry_run?: boolean, alone?: boolean, wait?: boolean, stop?: boolean}", "backfill | backfill_due"},
    {"stop", answer_stop, Access::steer, "End a run, or all of a job's",
     "{job: string}", "receipt"},
    {"pause", answer_pause, Access::steer, "Hold jobs back",
     "{job?: string, jobs?: string[], all?: boolean, for?: string, until?: string, zone?: string}", "receipt"},
    {"resume", answer_resume, Access::steer, "End the pause of jobs",
     "{job?: string, jobs?: string[], all?: boolean}", "receipt"},

    // HTTP sends a reply only once it is whole.
    {"follow", answer_follow},
    {"standings", answer_standings},
    // It gives the tokens.
    {"page", answer_page},

    {"pulse", page::answer_pulse, Access::read, "The scheduler at a glance",
     "{}", "pulse"},
    {"month", page::answer_month, Access::read, "A month of past and coming runs",
     "{month: string, job?: string, phrase?: string}", "month"},
    {"coming", page::answer_coming, Access::read, "A day's coming runs",
     "{day: string, job?: string, phrase?: string, offset?: integer}", "coming"},
    {"past", page::answer_past, Access::read, "A day's past runs",
     "{day: string, job?: string, outcome?: string, offset?: integer}", "past"},
    {"timeline", page::answer_timeline, Access::read, "A day's runs and waits as bars, by job",
     "{day: string, job?: string, from?: integer, until?: integer, offset?: integer}", "timeline"},
    {"repeats", page::answer_repeats, Access::read, "The spans of a year in which the clocks show each time twice",
     "{year: integer}", "repeats"},
    {"jobs", page::answer_jobs, Access::read, "Jobs by part of their name, or by state",
     "{filter?: string, state?: string, offset?: integer}", "jobs"},
    {"job", page::answer_job, Access::read, "A job, explained",
     "{job: string}", "explained_job"},
    {"one-off", page::answer_one_off, Access::steer, "Run a job once, later",
     "{job: string, day: string, time: string}", "one_off"},
    {"cancel-one-off", page::answer_cancel_one_off, Access::steer, "Call a one-off off",
     "{job: string}", "receipt"},
});
// clang-format on

}  // namespace

std::span<const Route> routes() { return all_routes; }

}  // namespace sched::control
