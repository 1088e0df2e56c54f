// One run in a dialog: its timing, its steps by attempt, and its output.

import {ask} from './api.js';
import {dayOf, dayTitle, elapsed, preciseTimeOf, timeOf} from './dates.js';
import {byId, element, icon, onClick, update} from './dom.js';
import {moveTo, state} from './state.js';
import {View} from './view.js';
import {badge, fact, failure, mark, number, placeholder} from './widgets.js';

/** @typedef {import('./types').Run} Run */

const dialog = /** @type {HTMLDialogElement} */ (byId('run'));

/** @type {Record<string, string>} */
const CAUSES = {
  'trigger': 'It ran on request, outside its schedule.',
  'catch-up': 'It ran late, to make up for an occurrence that was missed.',
  'overlap': 'The run before it was still going.',
  'paused': 'The job was paused.',
  'down': 'No scheduler was running.',
  'late': 'The scheduler reached it too late: a suspend, a clock step or a failing store.',
  'removed': 'The job was removed while this run waited.',
};

new View({
  question: () => ({job: state.place.run, zone: state.zone, n: 1}),
  load: async (question) => (question.job ? ask('logs', question) : null),
  draw(run, error) {
    if (!state.place.run) return dialog.close();
    update(dialog,
      element('header', {},
        element('h2', {id: 'run-title'}, state.place.run),
        run && badge(run.outcome),
        element('button.square', {'data-close': true, 'aria-label': 'Close'}, icon('failed'))),
      element('div.run-body', {}, run ? body(run) : failure(error)));
    if (!dialog.open) dialog.showModal();
  },
});

/** @param {Run} run */
function body(run) {
  const {due, started, ended} = run;
  const stretch = run.last_due !== due;
  return [
    element('p.when', {}, `Due ${moment(due)}${stretch ? ` to ${moment(run.last_due)}` : ''} (${state.zone})`),
    CAUSES[run.cause] && element('p', {'data-key': 'cause'}, CAUSES[run.cause]),
    run.detail && element(`p.detail.${run.outcome}`, {'data-key': 'detail'}, run.detail),
    element('dl.figures', {},
      stretch && fact('Occurrences', run.count ? number(run.count) : 'too many to count'),
      started && fact('Started', preciseTimeOf(started)),
      started && fact('Late by', elapsed(due, started)),
      started && ended && fact('Ended', preciseTimeOf(ended)),
      started && ended && fact('Took', elapsed(started, ended)),
      run.attempt > 0 && fact('Attempts', String(run.attempt)),
      run.exit !== null && fact('Exit status', String(run.exit)),
      run.node && fact('Node', run.node)),
    run.steps.length > 0 && element('section', {'data-key': 'steps'}, element('h3', {}, 'Steps'), steps(run.steps)),
    started && element('section', {'data-key': 'output'}, element('h3', {}, 'Output'), output(run)),
  ];
}

/** @param {string} instant */
const moment = (instant) => `${dayTitle(dayOf(instant))}, ${timeOf(instant)}`;

/** @param {import('./types').Step[]} list */
function steps(list) {
  /** @param {string} title */
  const heading = (title) => element('th', {scope: 'col'}, title);
  return element('table.steps', {},
    element('thead', {}, element('tr', {}, ['Step', 'Attempt', 'Started', 'Took', 'Exit'].map(heading))),
    element('tbody', {}, list.map((step) => element('tr', {},
      element('td', {}, element('div', {}, mark(step.outcome),
        element('span', {}, element('code', {}, step.step), step.detail && element('small', {}, step.detail)))),
      element('td', {}, String(step.attempt)),
      element('td', {}, preciseTimeOf(step.started)),
      element('td', {}, step.ended ? elapsed(step.started, step.ended) : ''),
      element('td', {}, step.exit === null ? '' : String(step.exit))))));
}

/** @param {Run} run */
function output(run) {
  if (run.output_dropped) return placeholder('Dropped, to keep all stored output under its cap.');
  if (!run.output) return placeholder(run.outcome === 'running' ? 'None so far.' : 'None.');
  // A terminal's colour codes would only be noise here.
  // eslint-disable-next-line no-control-regex
  return element('pre', {tabindex: 0, 'aria-label': 'Output'}, run.output.replace(/\x1b\[[\d;]*m/g, ''));
}

onClick(dialog, 'close', () => dialog.close());
dialog.addEventListener('click', (event) => event.target === dialog && dialog.close());
dialog.addEventListener('close', () => dialog.open || moveTo({run: ''}));
