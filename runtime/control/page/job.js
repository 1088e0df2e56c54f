// The chosen job: what it means, its rules, its next and latest runs, and the buttons that act on it.

import {ask} from './api.js';
import {momentTitle} from './dates.js';
import {byId, element, icon, onClick, update} from './dom.js';
import {sendCommand} from './commands.js';
import {linkTo, state, today} from './state.js';
import {View} from './view.js';
import {badge, fact, failure, momentLinks, notesFact, zoneFact} from './widgets.js';

const card = byId('job');
let shownJob = '';

new View({
  question: () => ({job: state.place.job}),
  load: async (question) => (question.job ? ask('job', question) : null),
  draw(job, error) {
    card.hidden = !state.place.job;
    update(card,
      element('div.job-head', {},
        element('h2', {}, job ? job.job : state.place.job),
        job && badge(job.state),
        element('div.actions', {},
          job && orderButton('trigger', 'running', 'Run now'),
          job && job.state !== 'finished' &&
            (job.paused ? orderButton('resume', 'scheduled', 'Resume') : orderButton('pause', 'paused', 'Pause'))),
        element('a.button.square', {href: linkTo({job: ''}), 'aria-label': 'Show all jobs', title: 'Show all jobs'},
          icon('failed'))),
      job ? details(job) : failure(error));
    if (shownJob !== state.place.job && !card.hidden) card.scrollIntoView({block: 'nearest'});
    shownJob = state.place.job;
  },
});

/** @param {string} request @param {string} symbol @param {string} text */
function orderButton(request, symbol, text) {
  return element(request === 'trigger' ? 'button.primary' : 'button', {'data-order': request}, icon(symbol), text);
}

/** @param {import('./types').Job} job */
function details(job) {
  return [
    element('p.meaning', {}, job.meaning),
    element('dl.facts', {},
      fact('Rules', job.rules.map((rule) => element('code', {}, rule))),
      zoneFact(job.zone),
      job.next.length > 0 && fact(job.paused ? 'If resumed' : 'Next', momentLinks(job.next)),
      job.latest.length > 0 && fact('Latest', element('ul.moments', {}, job.latest.map(latestRun))),
      notesFact(job.notes)),
  ];
}

/** @param {import('./types').Row} run */
function latestRun(run) {
  const outcome = run.outcome || '';
  const when = momentTitle(run.due, today());
  return element('li', {'data-key': run.run},
    element(`a.${outcome}`, {href: linkTo({run: run.run}), 'aria-label': `${when}, ${outcome}`}, icon(outcome), when));
}

onClick(card, 'order', (request) => sendCommand(request, state.place.job));
