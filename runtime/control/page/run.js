// One run in a dialog: its timing, its steps by attempt, and its output, which follows a run that is going.

import {askAll} from './api.js';
import {orderButton} from './commands.js';
import {dayOf, dayTitle, elapsed, preciseTimeOf, timeOf, withRepeatOffset} from './dates.js';
import {byId, dialogById, element, icon, onClick, update} from './dom.js';
import {linkTo, moveTo, state} from './state.js';
import {terminalText} from './terminal.js';
import {View} from './view.js';
import {TROUBLES, badge, fact, failure, mark, number, placeholder} from './widgets.js';

const dialog = dialogById('run');
const content = byId('run-body');
/** The run that was drawn last, and its outcome then. */
let shown = {run: '', outcome: ''};

/** @type {Record<string, string>} */
const CAUSES = {
  'trigger': 'It ran on request, outside its schedule.',
  'catch-up': 'It ran late, to make up for an occurrence that was missed.',
  'backfill': 'It is part of a backfill.',
  'overlap': 'The run before it was still going.',
  'paused': 'The job was paused.',
  'down': 'No scheduler was running.',
  'late': 'The scheduler reached it too late: a suspend, a clock step or a failing store.',
  'removed': 'The job was out of the plan, or was removed while this run waited.',
  'upstream': 'A job that it waits for did not succeed.',
};

new View({
  region: content,
  question: () => ({job: state.place.run, zone: state.zone, n: 1}),
  load: async (question) => (question.job ? askAll('logs', question) : null),
  live: (runs) => runs !== null && runs.some((run) => run.outcome === 'running'),
  prepare: () => state.place.run || dialog.close(),
  draw(runs, error) {
    const [run] = runs || [];
    const follows = shown.outcome === 'running' && isAtEnd(content.querySelector('pre'));
    const opens = !run || run.run !== shown.run;
    shown = run || {run: '', outcome: ''};
    if (!state.place.run) return;
    update(byId('run-head'), element('h2', {id: 'run-title'}, run ? run.run : state.place.run),
      run && badge(run.outcome));
    update(content, run ? body(run) : runs ? placeholder('This job has not run yet.') : failure(error));
    update(byId('run-actions'), run && actions(run));
    if (!dialog.open) dialog.showModal();
    // The end of the output says why a run failed, or how far it is.
    const toEnd = opens ? run && [...TROUBLES, 'running'].includes(run.outcome) : follows;
    for (const box of [content.querySelector('pre'), opens && content]) {
      if (box && (opens || toEnd)) box.scrollTop = toEnd ? box.scrollHeight : 0;
    }
  },
});

/** @param {Element | null} box */
const isAtEnd = (box) => !box || box.scrollHeight - box.scrollTop - box.clientHeight < 24;

/** @param {Log} run */
function actions({job, run, outcome, started, due, last_due: lastDue}) {
  return [
    element('a.button', {href: linkTo({job, run: ''})}, icon('scheduled'), 'Show the job'),
    outcome === 'running' ? orderButton('button.danger', 'stop', run, 'stopped', 'Stop')
      : lastDue === due && orderButton('button.primary', 'rerun', run, 'again', started ? 'Run again' : 'Run it now'),
  ];
}

/** @param {Log} run */
function body(run) {
  const {due, started, ended} = run;
  const stretch = run.last_due !== due;
  const going = run.outcome === 'running';
  const current = run.steps.filter((step) => step.outcome === 'running').map((step) => step.step).join(', ');
  return [
    element('p.when', {}, `Due ${moment(due)}${stretch ? ` to ${moment(run.last_due)}` : ''} (${state.zone}). `,
      CAUSES[run.cause]),
    run.detail && element(`p.detail.${run.outcome}`, {'data-key': 'detail'}, run.detail),
    element('dl.figures', {},
      stretch && fact('Occurrences', run.count ? number(run.count) : 'too many to count'),
      started && fact('Started', precise(started)),
      started && fact('Late by', elapsed(due, started)),
      started && going && fact('Elapsed', elapsed(started, state.now)),
      started && ended && fact('Ended', precise(ended)),
      started && ended && fact('Took', elapsed(started, ended)),
      run.attempt > 0 && fact(going ? 'Attempt' : 'Attempts', String(run.attempt)),
      run.exit !== null && fact('Exit status', String(run.exit)),
      run.node && fact('Node', run.node),
      going && fact('Step', element('samp', {}, current || 'waiting to go on'))),
    run.steps.length > 0 && element('section', {'data-key': 'steps'}, element('h3', {}, 'Steps'), steps(run.steps)),
    started && element('section', {'data-key': 'output'}, element('h3', {}, 'Output'), output(run)),
  ];
}

/** @param {string} instant */
const moment = (instant) => `${dayTitle(dayOf(instant))}, ${timeOf(instant)}`;
/** @param {string} instant */
const precise = (instant) => withRepeatOffset(preciseTimeOf(instant), instant);

/** @param {api.step[]} list */
function steps(list) {
  /** @param {string} title */
  const heading = (title) => element('th', {scope: 'col'}, title);
  return element('table.steps', {},
    element('thead', {}, element('tr', {}, ['Step', 'Attempt', 'Started', 'Took', 'Exit'].map(heading))),
    element('tbody', {}, list.map((step) => element('tr', {},
      element('td', {}, element('div', {}, mark(step.outcome),
        element('span', {}, element('code', {}, step.step), step.detail && element('small', {}, step.detail)))),
      element('td', {}, String(step.attempt)),
      element('td', {}, precise(step.started)),
      element('td', {}, elapsed(step.started, step.ended || state.now)),
      element('td', {}, step.exit === null ? '' : String(step.exit))))));
}

/** @param {Log} run */
function output(run) {
  if (run.output_dropped) return placeholder('Dropped, to keep all stored output under its cap.');
  if (!run.output) return placeholder(run.outcome === 'running' ? 'None so far.' : 'None.');
  return element('pre', {tabindex: 0, role: 'region', 'aria-label': 'Output'}, terminalText(run.output));
}

onClick(document.body, 'run', (run) => (location.hash = linkTo({run})));
dialog.addEventListener('close', () => dialog.open || !state.place.run || moveTo({run: ''}));
