// The scheduler's replies, for `tsc` to check the page against. Instants are ISO 8601, in the scheduler's zone.

export type Outcomes = Record<string, number>;

export interface Paged<Item> {
  total: number;
  offset: number;
  limit: number;
  rows: Item[];
}

export interface Pulse {
  now: string;
  zone: string;
  revision: number;
  jobs: number;
  running: number;
  nodes: number;
  stopping: boolean;
  failure: string | null;
  refused_reload: string | null;
  warnings: string[];
}

export interface OneOff {
  one_off_of?: string;
  job_left?: boolean;
}

export interface Going {
  run: string;
  started: string | null;
  step: string | null;
  attempt: number;
  retry_at: string | null;
  node: string | null;
}

export interface Activity {
  paused_until: string | null;
  waits_for: string | null;
  awaited?: string[];
  pools?: string[];
  runs: Going[];
}

/** One run, or `count` runs of one job. */
export interface Row extends OneOff {
  job: string;
  due: string;
  count: number | null;
  /** Of a past record: how many of `count` were due on the chosen day, and the first of those. */
  that_day?: number;
  due_that_day?: string;
  one_off?: string;
  outcome?: string;
  outcomes?: Outcomes;
  run?: string;
  started?: string | null;
  ended?: string | null;
}

export interface Day {
  date: string;
  coming: number;
  past: Outcomes;
  named: Row[];
}

export interface Runs extends Paged<Row> {
  runs: number;
  outcomes?: Outcomes;
  kept?: number;
  partial?: boolean;
  waiting?: (Row & Activity)[];
}

export interface Bar {
  kind: string;
  from: string;
  until: string;
  count: number;
  run?: string;
}

/** Its numbers are milliseconds since 1970. */
export interface Timeline extends Paged<{job: string; bars: Bar[]}> {
  day_from: number;
  day_until: number;
  from: number;
  until: number;
  ticks: string[];
  partial: boolean;
}

export interface JobState extends OneOff {
  job: string;
  state: string;
  paused: boolean;
  waiting: number;
}

export interface JobLine extends JobState {
  meaning: string;
  next: string | null;
  last: string | null;
  last_run: string | null;
}

export interface Explanation {
  meaning: string;
  rules: string[];
  cron: string | null;
  rrule: string | null;
  oncalendar: string | null;
  zone: string;
  next: string[];
  notes: string[];
}

export interface Job extends Explanation, JobState, Activity {
  planned: boolean;
  waiting_due: string | null;
  action?: string;
  options?: string;
  functions?: string[];
  upstreams?: string[];
  downstreams: string[];
  downstream_count: number;
  latest: Run[];
  history: Run[];
  last_failure: Run | null;
}

export interface Backfill {
  job: string;
  backfill: number | null;
  from: string;
  until: string;
  state: string;
  total: number;
  left_out: number;
  ok: number;
  failed: number;
  skipped: number;
  running: number;
}

export interface Receipt {
  job: string;
  run: string | null;
}

export interface Fault {
  severity: string;
  column: number;
  width: number;
  message: string;
  hint: string;
}

export interface Step {
  step: string;
  attempt: number;
  started: string;
  ended: string | null;
  outcome: string;
  exit: number | null;
  detail: string;
}

export interface Run {
  job: string;
  run: string;
  due: string;
  last_due: string;
  count: number | null;
  cause: string;
  started: string | null;
  ended: string | null;
  outcome: string;
  exit: number | null;
  attempt: number;
  detail: string;
  node: string | null;
}

export interface Log extends Run {
  steps: Step[];
  output: string;
  output_dropped: boolean;
}

export interface Replies {
  'pulse': Pulse;
  'month': {days: Day[]};
  'coming': Runs;
  'past': Runs;
  'jobs': Paged<JobLine> & {states: Outcomes; totals: Outcomes; first_resume: string | null};
  'job': Job;
  'logs': Log;
  'timeline': Timeline;
  'backfill': Backfill;
  'backfills': Backfill;
  'explain': {faults: Fault[]; explanation: Explanation | null};
  'one-off': {job: string; due: string; one_off: string};
  'cancel-one-off': Receipt;
  'trigger': Receipt;
  'rerun': Receipt;
  'stop': Receipt;
  'pause': Receipt;
  'resume': Receipt;
}
