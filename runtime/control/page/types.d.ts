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
  failure: string | null;
}

/** One run, or `count` runs of one job. */
export interface Row {
  job: string;
  due: string;
  count: number | null;
  /** Of a past record: how many of `count` were due on the chosen day. */
  that_day?: number;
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
  partial?: boolean;
}

export interface JobLine {
  job: string;
  state: string;
  meaning: string;
  next: string | null;
  last: string | null;
}

export interface Explanation {
  meaning: string;
  rules: string[];
  cron: string | null;
  zone: string;
  next: string[];
  notes: string[];
}

export interface Job extends Explanation {
  job: string;
  state: string;
  paused: boolean;
  latest: Row[];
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
  steps: Step[];
  output: string;
  output_dropped: boolean;
}

export interface Replies {
  'pulse': Pulse;
  'month': {days: Day[]};
  'coming': Runs;
  'past': Runs;
  'jobs': Paged<JobLine> & {states: Record<string, number>};
  'job': Job;
  'logs': Run;
  'explain': {faults: Fault[]; explanation: Explanation | null};
  'one-off': {job: string; due: string; one_off: string};
  'cancel-one-off': unknown;
  'trigger': unknown;
  'pause': unknown;
  'resume': unknown;
}
