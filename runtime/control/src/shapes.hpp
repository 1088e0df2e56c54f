// The objects in requests and replies. The OpenAPI description is made of them and of the routes.
//
// Members are written with spaces between them: `name:TYPE`, `name?:TYPE` for one that may be absent, and `...shape`
// for all of that shape's. A TYPE is `string`, `time`, `integer`, `number`, `boolean`, `object` or a shape's name;
// `[TYPE]` is a list, `{TYPE}` an object with any keys, `A|B` either, and `TYPE|null` may be null.
#pragma once

#include <array>
#include <string_view>

namespace sched::control {

struct Shape {
  std::string_view name;
  std::string_view members;
};

// clang-format off
inline constexpr auto shapes = std::to_array<Shape>({
    {"closing", "status:integer error?:string hint?:string reports?:[report] index?:integer after?:string"},
    {"report", "severity:string file:string line:integer column:integer width:integer indent:integer "
               "source_line:string message:string hint:string"},
    {"receipt", "job:string next:time|null run:string|null outcome:string|null detail:string until?:time"},
    {"parts", "name?:string schedule?:string zone?:string params?:{string} call?:string"},
    {"added", "...receipt unchanged:boolean"},

    {"job_summary", "job:string schedule:string state:string next:time|null last:string|null zone:string "
                    "paused:boolean added:boolean waiting:integer user?:string"},
    {"job", "...job_summary ...activity ...details"},
    {"details", "typed?:string call?:string params?:{string|[integer]}"},
    {"activity", "paused_until:time|null waits_for:string|null awaited:[string] pools:[string] "
                 "backfills:[backfill] runs:[going_run]"},
    {"backfill", "job:string backfill:integer|null from:time until:time state:string parallel:integer total:integer "
                 "left_out:integer ok:integer failed:integer skipped:integer running:integer remaining:integer "
                 "next:time|null"},
    {"backfill_due", "job:string due:time"},
    {"going_run", "run:string due:time started:time|null elapsed:number step:string|null attempt:integer "
                  "retry_at:time|null node:string|null"},

    {"record", "job:string run:string due:time started:time|null ended:time|null duration:number|null outcome:string "
               "exit:integer|null attempt:integer cause:string count:integer|null last_due:time detail:string "
               "node:string|null"},
    {"log", "...record output_dropped:boolean steps:[step] output:string|[integer]"},
    {"step", "step:string attempt:integer started:time|null ended:time|null outcome:string exit:integer|null "
             "detail:string"},
    {"day", "date:string zone:string runs:integer outcomes:{integer}"},
    {"answer", "job:string due:time verdict:string text:string run:record|null that_day?:integer previous:time|null "
               "next:time|null"},
    {"stats", "job:string runs:integer failures:integer median:number|null worst:number|null worst_run:string|null "
              "since:time|null trend:[trend]"},
    {"trend", "runs:integer failures:integer median:number|null"},

    {"status", "up:boolean pid:integer|null since:time|null refused_reload:refused_reload|null plans:[string] "
               "state:string store_failure:string|null jobs:integer running:integer alerts:[failing_alert] "
               "stranded:[string] nodes:[node] held:[held_run] pools:[pool] "
               "overdue?:[overdue_run] failed?:[failed_job]"},
    {"refused_reload", "file:string line:integer|null message:string"},
    {"held_run", "job:string due:time awaited:[string]"},
    {"pool", "pool:string size:integer taken:integer waiting:integer"},
    {"failing_alert", "job:string failure:string"},
    {"node", "node:string since:time jobs:integer"},
    {"overdue_run", "job:string run:string"},
    {"failed_job", "job:string outcome:string"},

    {"reading", "faults:[fault] explanation:read_phrase|null"},
    {"read_phrase", "...explanation previous:[time]"},
    {"fault", "severity:string column:integer width:integer message:string hint:string"},
    {"explanation", "meaning:string rules:[string] cron:string|null rrule:string|null oncalendar:string|null "
                    "zone:string next:[time] notes:[string]"},

    // The page's.
    {"pulse", "now:time zone:string revision:integer jobs:integer running:integer nodes:integer stopping:boolean "
              "failure:string|null refused_reload:string|null warnings:[string]"},
    {"paged", "total:integer offset:integer limit:integer"},
    {"row", "job:string due:time count:integer one_off?:string job_left?:boolean outcome?:string outcomes?:{integer}"},
    {"month", "zone:string days:[month_day]"},
    {"month_day", "date:string coming:integer past:{integer} named:[row]"},
    {"coming", "...paged rows:[row] runs:integer waiting:[waiting_row]"},
    {"waiting_row", "...row ...activity"},
    {"past", "...paged rows:[row|past_record] runs:integer outcomes:{integer} kept:integer partial:boolean"},
    {"past_record", "...record ...one_off_target that_day:integer due_that_day:time"},
    {"one_off_target", "one_off_of?:string job_left?:boolean"},
    {"timeline", "...paged rows:[lane] day_from:integer day_until:integer from:integer until:integer ticks:[time] "
                 "partial:boolean"},
    {"lane", "job:string bars:[bar]"},
    {"bar", "kind:string from:time until:time count:integer run?:string"},
    {"repeats", "spans:[span]"},
    {"span", "from:time until:time"},
    {"jobs", "...paged rows:[listed_job] states:{integer} totals:{integer} first_resume:time|null"},
    {"listed_job", "...job_summary ...one_off_target meaning:string last_run:string|null"},
    {"explained_job", "...explanation ...activity ...one_off_target job:string state:string paused:boolean "
                      "planned:boolean waiting:integer waiting_due:time|null action?:string options?:string "
                      "functions?:[string] upstreams?:[string] downstreams:[string] downstream_count:integer "
                      "latest:[record] history:[record] last_failure:record|null"},
    {"one_off", "job:string due:time one_off:string"},
});
// clang-format on

}  // namespace sched::control
