// The chosen day's runs: those of the previewed phrase, those to come, and those that are past.

import {ask} from './api.js';
import {dayTitle, elapsed, offsetOf, timeOf} from './dates.js';
import {byId, element, icon, onClick, update} from './dom.js';
import {sendCommand} from './commands.js';
import {chosenDay, linkTo, state, today} from './state.js';
import {View} from './view.js';
import {counted, failure, filterButton, mark, number, occurred, pager, placeholder, tally} from './widgets.js';

/** @typedef {import('./types').Row} Row */
/** @typedef {import('./types').Runs} Runs */

const panel = byId('day-runs');
const start = {preview: 0, coming: 0, past: 0, outcome: ''};
/** Offsets and the filter, which hold for one day, job and phrase. */
let paging = {...start, of: ''};

const view = new View({
  question() {
    const subject = {day: chosenDay(), job: state.place.job, phrase: state.phrase};
    if (paging.of !== JSON.stringify(subject)) paging = {...start, of: JSON.stringify(subject)};
    return {...subject, ...paging};
  },
  load: ({day, job, phrase, outcome, ...offsets}) => Promise.all([
    phrase ? ask('coming', {day, phrase, offset: offsets.preview}) : null,
    ask('coming', {day, job, offset: offsets.coming}),
    ask('past', {day, job, outcome, offset: offsets.past}),
  ]),
  draw(answer, error) {
    update(byId('day-title'), dayTitle(chosenDay()));
    if (!answer) return update(panel, failure(error));
    const [preview, coming, past] = answer;
    const sections = [
      preview && preview.total > 0 && section('preview', 'The phrase', preview),
      coming.total > 0 && section('coming', 'Coming', coming),
      (past.runs > 0 || paging.outcome !== '') && section('past', 'Past', past, outcomeFilters(past.outcomes || {})),
    ].filter(Boolean);
    const nothing = chosenDay() < today() ? 'No runs are on record for this day.' : 'Nothing runs on this day.';
    update(panel, sections.length > 0 ? sections : placeholder(nothing));
  },
});

/** @param {string} kind @param {string} title @param {Runs} runs @param {Node | null} filters */
function section(kind, title, runs, filters = null) {
  // On a day when the clocks change, a time alone may be ambiguous.
  const offsets = new Set(runs.rows.map((row) => offsetOf(row.due))).size > 1;
  return element(`section.${kind}-runs`, {'data-key': kind},
    element('h3', {}, title, element('span', {}, counted(runs.runs, 'run'))),
    filters,
    element('ul.rows', {}, runs.rows.map((row) => line(row, kind, offsets))),
    runs.partial && placeholder('Only the latest runs of this day are listed. Choose a job to see all of its own.'),
    pager(kind, runs));
}

/** @param {import('./types').Outcomes} outcomes */
function outcomeFilters(outcomes) {
  const shown = occurred(paging.outcome ? {[paging.outcome]: 0, ...outcomes} : outcomes);
  if (shown.length < 2 && !paging.outcome) return null;
  return element('div.filters', {'data-key': 'filters', role: 'group', 'aria-label': 'Filter by outcome'},
    shown.map(([outcome, count]) => filterButton(outcome, outcome === paging.outcome,
      element(`span.${outcome}`, {}, icon(outcome)), `${number(count)} ${outcome}`)));
}

/** @param {Row} row @param {string} kind @param {boolean} offsets */
function line(row, kind, offsets) {
  const content = [
    mark(kind === 'preview' ? kind : row.outcome || 'scheduled'),
    element('time', {datetime: row.due}, timeOf(row.due)),
    element('span.name', {}, row.job, offsets && element('small', {}, offsetOf(row.due))),
    element('span.aside', {}, aside(row)),
  ];
  const link = row.run ? linkTo({run: row.run}) : row.job !== state.place.job && linkTo({job: row.job});
  const key = row.run || (row.count !== 1 ? row.job : `${row.one_off || row.job} ${row.due}`);
  return element('li', {'data-key': key},
    link && kind !== 'preview' ? element('a.row', {href: link}, content) : element('div.row', {}, content),
    row.one_off && element('button.quiet', {
      'data-cancel': row.one_off, 'aria-label': `Cancel the one-off of ${row.job} at ${timeOf(row.due)}`,
    }, 'Cancel'));
}

/** @param {Row} row */
function aside(row) {
  if (row.outcomes) return occurred(row.outcomes).map(([outcome, count]) => tally(outcome, count));
  if (row.one_off) return 'one-off';
  if (row.count !== 1) return counted(row.that_day || row.count || 1, 'run');
  return row.started && row.ended ? elapsed(row.started, row.ended) : row.outcome;
}

for (const kind of /** @type {const} */ (['preview', 'coming', 'past'])) {
  onClick(panel, kind, (offset) => {
    paging[kind] = Number(offset);
    view.show();
  });
}
onClick(panel, 'filter', (outcome) => {
  paging = {...paging, past: 0, outcome: outcome === paging.outcome ? '' : outcome};
  view.show();
});
onClick(panel, 'cancel', (job) => sendCommand('cancel-one-off', job));
