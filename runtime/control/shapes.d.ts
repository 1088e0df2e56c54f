// The objects in requests and replies. `tsc` checks the page against them, and src/openapi.cpp makes the OpenAPI
// description of them. That reads only the forms of TypeScript that are used here, with `| null` last.

/** ISO 8601, with an offset. */
type time = string;
type integer = number;

declare namespace api {
  type closing = {status: integer, error?: string, hint?: string, reports?: report[], index?: integer, after?: string};
  type report = {severity: string, file: string, line: integer, column: integer, width: integer, indent: integer,
    source_line: string, message: string, hint: string};
  type receipt = {job: string, next: time | null, run: string | null, outcome: string | null, detail: string,
    until?: time};
  type parts = {name?: string, schedule?: string, zone?: string, params?: Record<string, string>, call?: string};
  type added = receipt & {unchanged: boolean};

  type job_summary = {job: string, schedule: string, state: string, next: time | null, last: string | null,
    zone: string, paused: boolean, added: boolean, waiting: integer, user?: string};
  type job = job_summary & activity & details;
  type details = {typed?: string, call?: string, params?: Record<string, string | integer[]>};
  type activity = {paused_until: time | null, waits_for: string | null, awaited: string[], pools: string[],
    backfills: backfill[], runs: going_run[]};
  type backfill = {job: string, backfill: integer | null, from: time, until: time, state: string, parallel: integer,
    total: integer, left_out: integer, ok: integer, failed: integer, skipped: integer, running: integer,
    remaining: integer, next: time | null};
  type backfill_due = {job: string, due: time};
  type going_run = {run: string, due: time, started: time | null, elapsed: number, step: string | null,
    attempt: integer, retry_at: time | null, node: string | null};

  type record = {job: string, run: string, due: time, started: time | null, ended: time | null, duration: number | null,
    outcome: string, exit: integer | null, attempt: integer, cause: string, count: integer | null, last_due: time,
    detail: string, node: string | null};
  type log = record & {output_dropped: boolean, steps: step[], output: string | integer[]};
  type step = {step: string, attempt: integer, started: time, ended: time | null, outcome: string, exit: integer | null,
    detail: string};
  type day = {date: string, zone: string, runs: integer, outcomes: Record<string, integer>};
  type answer = {job: string, due: time, verdict: string, text: string, run: record | null, that_day?: integer,
    previous: time | null, next: time | null};
  type stats = {job: string, runs: integer, failures: integer, median: number | null, worst: number | null,
    worst_run: string | null, since: time | null, trend: trend[]};
  type trend = {runs: integer, failures: integer, median: number | null};

  type status = {up: boolean, pid: integer | null, since: time | null, refused_reload: refused_reload | null,
    plans: string[], state: string, store_failure: string | null, jobs: integer, running: integer,
    alerts: failing_alert[], stranded: string[], nodes: node[], held: held_run[], pools: pool[],
    overdue?: overdue_run[], failed?: failed_job[]};
  type refused_reload = {file: string, line: integer | null, message: string};
  type held_run = {job: string, due: time, awaited: string[]};
  type pool = {pool: string, size: integer, taken: integer, waiting: integer};
  type failing_alert = {job: string, failure: string};
  type node = {node: string, since: time, jobs: integer};
  type overdue_run = {job: string, run: string};
  type failed_job = {job: string, outcome: string};

  type reading = {faults: fault[], explanation: read_phrase | null};
  type read_phrase = explanation & {previous: time[]};
  type fault = {severity: string, column: integer, width: integer, message: string, hint: string};
  type explanation = {meaning: string, rules: string[], cron: string | null, rrule: string | null,
    oncalendar: string | null, zone: string, next: time[], notes: string[]};

  // The page's.
  type pulse = {now: time, zone: string, revision: integer, jobs: integer, running: integer, nodes: integer,
    stopping: boolean, failure: string | null, refused_reload: string | null, warnings: string[]};
  type paged = {total: integer, offset: integer, limit: integer};
  type row = {job: string, due: time, count: integer, one_off?: string, job_left?: boolean, outcome?: string,
    outcomes?: Record<string, integer>};
  type month = {zone: string, days: month_day[]};
  type month_day = {date: string, coming: integer, past: Record<string, integer>, named: row[]};
  type coming = paged & {rows: row[], runs: integer, waiting: waiting_row[]};
  type waiting_row = row & activity;
  type past = paged & {rows: (row | past_record)[], runs: integer, outcomes: Record<string, integer>, kept: integer,
    partial: boolean};
  type past_record = record & one_off_target & {that_day: integer, due_that_day: time};
  type one_off_target = {one_off_of?: string, job_left?: boolean};
  type timeline = paged & {rows: lane[], day_from: integer, day_until: integer, from: integer, until: integer,
    ticks: time[], partial: boolean};
  type lane = {job: string, bars: bar[]};
  type bar = {kind: string, from: time, until: time, count: integer, run?: string};
  type repeats = {spans: span[]};
  type span = {from: time, until: time};
  type jobs = paged & {rows: listed_job[], states: Record<string, integer>, totals: Record<string, integer>,
    first_resume: time | null};
  type listed_job = job_summary & one_off_target & {meaning: string, last_run: string | null};
  type explained_job = explanation & activity & one_off_target & {job: string, state: string, paused: boolean,
    planned: boolean, waiting: integer, waiting_due: time | null, action?: string, options?: string,
    functions?: string[], upstreams?: string[], downstreams: string[], downstream_count: integer, latest: record[],
    history: record[], last_failure: record | null};
  type one_off = {job: string, due: time, one_off: string};
}
