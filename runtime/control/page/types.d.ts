// The scheduler's replies as the page asks for them, for `tsc`. Their instants are in the scheduler's zone.

/// <reference path="../shapes.d.ts" />

type Outcomes = Record<string, number>;

/** A line of a day: one run, or `count` runs of one job. */
type Row = Pick<api.record, 'job' | 'due' | 'count'> & Partial<Omit<api.row & api.past_record, 'count'>>;
/** A day's runs, past or coming. */
type Runs = api.paged & {rows: Row[], runs: number} & Partial<Omit<api.past & api.coming, 'rows'>>;
/** Without `exact`, output is text. */
type Log = api.log & {output: string};

/** The item that answers each request. */
interface Replies {
  'pulse': api.pulse;
  'month': api.month;
  'coming': api.coming;
  'past': api.past;
  'jobs': api.jobs;
  'job': api.explained_job;
  'logs': Log;
  'timeline': api.timeline;
  'backfill': api.backfill;
  'backfills': api.backfill;
  'explain': api.reading;
  'one-off': api.one_off;
  'cancel-one-off': api.receipt;
  'trigger': api.receipt;
  'rerun': api.receipt;
  'stop': api.receipt;
  'pause': api.receipt;
  'resume': api.receipt;
}
