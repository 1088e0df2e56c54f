// The chosen day's runs: those of the previewed phrase, those that wait, those that are past, and those to come.

import {ask} from './api.js';
import {orderButton} from './commands.js';
import {clockOf, dayTitle, elapsed, repeatOffset, timeOf} from './dates.js';
import {byId, element, icon, onClick, reveal, update} from './dom.js';
import {chosenDay, linkTo, moveTo, state, today} from './state.js';
import {View} from './view.js';
import {
  TROUBLES, counted, failure, filterButton, mark, number, obstacleOf, occurred, oneOffNote, pager, placeholder, tally,
} from './widgets.js';

/** @typedef {'preview' | 'coming' | 'past'} Kind */

const panel = byId('day-runs');
const title = byId('day-title');
const FIRST_PAGES = {preview: 0, coming: 0, past: 0};
/** The offsets hold for one subject. */
let paging = {...FIRST_PAGES, of: ''};
/** The grouped row that was open at the last drawing. */
let shownGroup = '';

const view = new View({
  region: panel,
  question() {
    const {job, outcome, past, coming} = state.place;
    const subject = {day: chosenDay(), job, outcome, groups: {past, coming}, phrase: state.phrase};
    if (paging.of !== JSON.stringify(subject)) paging = {...FIRST_PAGES, of: JSON.stringify(subject)};
    return {...subject, offsets: {...paging}};
  },
  load: ({day, job, outcome, groups, phrase, offsets}) => Promise.all([
    phrase ? ask('coming', {day, phrase, offset: offsets.preview}) : null,
    groups.past ? null : ask('coming', {day, job: groups.coming || job, offset: offsets.coming}),
    groups.coming ? null : ask('past', {day, job: groups.past || job, outcome, offset: offsets.past}),
  ]),
  // The form adds its one-off to the day that the title names, however long that day's runs take to come.
  prepare() {
    update(title, dayTitle(chosenDay()));
    byId('one-off').dataset.date = chosenDay();
    byId('one-off').hidden = chosenDay() < today();
  },
  live: ([, , past]) => Boolean(past && past.rows.some((row) => row.outcome === 'running')),
  draw(answer, error) {
    const group = state.place.past || state.place.coming;
    const focused = panel.contains(document.activeElement);
    update(panel, group && groupHead(group), answer ? sections(...answer) : failure(error));
    if (group !== shownGroup && focused) {
      panel.scrollTop = 0;
      const closed = [...panel.querySelectorAll('a.row')].find((row) => row.getAttribute('data-job') === shownGroup);
      reveal(group ? panel.querySelector('.group-head a') : closed || title);
    }
    shownGroup = group;
  },
});

/** @param {string} job */
function groupHead(job) {
  return element('div.group-head', {'data-key': 'group'},
    element('a.button.square', {href: linkTo({past: '', coming: ''}), 'aria-label': 'Back to all runs of the day'},
      icon('previous')),
    element('a.name', {href: linkTo({job})}, job));
}

/** @param {Runs | null} preview @param {Runs | null} coming @param {Runs | null} past */
function sections(preview, coming, past) {
  // Only a past run has an outcome.
  const filtered = past !== null && state.place.outcome !== '';
  const waiting = (coming && coming.waiting) || [];
  const pastTitle = chosenDay() === today() ? 'So far' : 'Past';
  const all = [
    preview && preview.total > 0 && section('preview', 'The phrase', preview),
    !filtered && waiting.length > 0 && element('section.waiting-runs', {'data-key': 'waiting'},
      element('h3', {}, 'Waiting'), element('ul.rows', {}, waiting.map(waitingLine))),
    past && (past.runs > 0 || filtered) && section('past', pastTitle, past, outcomeFilters(past.outcomes || {})),
    !filtered && coming && coming.total > 0 && section('coming', 'Coming', coming),
  ].filter(Boolean);
  const nothing = chosenDay() < today() ? 'No runs are on record for this day.' : 'Nothing runs on this day.';
  return all.length > 0 ? all : [placeholder(nothing)];
}

/** @param {Kind} kind @param {string} heading @param {Runs} runs @param {Node | null} filters */
function section(kind, heading, runs, filters = null) {
  return element(`section.${kind}-runs`, {'data-key': kind},
    element('h3', {tabindex: -1}, heading, element('span', {}, counted(runs.runs, 'run'))),
    filters,
    element('ul.rows', {}, runs.rows.map((row) => line(row, kind))),
    kind === 'past' && pastNote(runs),
    pager(kind, runs));
}

/** @param {Runs} runs */
function pastNote({runs, outcomes = {}, kept = 0, partial}) {
  const {outcome} = state.place;
  const gone = (outcome ? outcomes[outcome] || 0 : runs) - kept;
  if (partial) return placeholder('Only the failures and the latest runs are listed. Choose a job to see all its own.');
  if (gone > 0) return placeholder(`History has only the count of ${number(gone)} of these runs.`);
  return kept === 0 && placeholder('No run of this day has that outcome.');
}

/** @param {Outcomes} outcomes */
function outcomeFilters(outcomes) {
  const chosen = state.place.outcome;
  const shown = occurred(chosen ? {[chosen]: 0, ...outcomes} : outcomes);
  return element('div.filters', {'data-key': 'filters', role: 'group', 'aria-label': 'Filter by outcome'},
    shown.map(([outcome, count]) => filterButton(outcome, outcome === chosen,
      element(`span.${outcome}`, {}, icon(outcome)), `${number(count)} ${outcome}`)));
}

/** @param {string} look @param {string} due @param {string} name @param {string} note */
function rowStart(look, due, name, note) {
  return [
    mark(look),
    element('time', {datetime: due}, clockOf(due), repeatOffset(due) && element('small', {}, repeatOffset(due))),
    element('span.name', {}, name, note && element('small.note', {}, note)),
  ];
}

/** @param {api.waiting_row} row */
function waitingLine(row) {
  return element('li', {'data-key': row.job}, element('a.row', {href: linkTo({job: row.job})},
    rowStart('waiting', row.due, row.job, `for ${obstacleOf(row)}`),
    element('span.aside', {}, counted(row.count, 'run'))));
}

/** @param {Row} row @param {Kind} kind */
function line(row, kind) {
  const {outcomes = {}} = row;
  // A group is as bad as its worst run.
  const look = [...TROUBLES, 'running'].find((outcome) => outcomes[outcome] > 0) || row.outcome || 'scheduled';
  const content = [
    ...rowStart(kind === 'preview' ? kind : look, row.due_that_day || row.due, row.one_off_of || row.job,
      oneOffNote(row)),
    element('span.aside', {}, aside(row)),
  ];
  const grouped = !row.run && (kind === 'past' || row.count !== 1);
  const link = linkTo(row.run ? {run: row.run} : grouped ? {[kind]: row.job} : {job: row.job});
  const leads = kind !== 'preview' && (row.run || grouped || row.job !== state.place.job);
  return element('li', {'data-key': row.run || (grouped ? row.job : `${row.one_off || row.job} ${row.due}`)},
    leads ? element('a.row', {href: link, 'data-job': grouped && row.job}, content) : element('div.row', {}, content),
    row.one_off && orderButton('button.quiet', 'cancel-one-off', row.one_off, '', 'Cancel',
      `Cancel the one-off of ${row.job} at ${timeOf(row.due)}`));
}

/** @param {Row} row */
function aside(row) {
  if (row.outcomes) return occurred(row.outcomes).map(([outcome, count]) => tally(outcome, count));
  if (row.one_off || row.one_off_of) return 'one-off';
  if (row.count !== 1) return counted(row.that_day || row.count || 1, 'run');
  const ended = row.outcome === 'running' ? state.now : row.ended;
  return row.started && ended ? elapsed(row.started, ended) : row.outcome;
}

for (const kind of /** @type {const} */ (['preview', 'coming', 'past'])) {
  onClick(panel, kind, async (offset) => {
    paging[kind] = Number(offset);
    await view.show();
    reveal(panel.querySelector(`.${kind}-runs h3`));
  });
}
onClick(panel, 'filter', (outcome) => moveTo({outcome: outcome === state.place.outcome ? '' : outcome}));
