// The list of jobs. The scheduler filters it and cuts it into pages, so its length does not matter.

import {ask} from './api.js';
import {momentTitle} from './dates.js';
import {byId, element, inputById, onClick, update} from './dom.js';
import {linkTo, state, today} from './state.js';
import {View} from './view.js';
import {badge, failure, filterButton, mark, pager, placeholder, shortNumber} from './widgets.js';

const STATES = ['scheduled', 'running', 'paused', 'finished', 'failing'];

const list = byId('job-list');
const filter = inputById('job-filter');
let chosenState = '';
let offset = 0;

const view = new View({
  question: () => ({filter: filter.value.trim(), state: chosenState, offset}),
  load: (question) => ask('jobs', question),
  draw(jobs, error) {
    if (!jobs) return update(list, failure(error));
    update(byId('job-states'), STATES.map((name) => filterButton(name, name === chosenState,
      name, element('b', {}, shortNumber(jobs.states[name] || 0)))));
    update(list,
      jobs.total === 0 && placeholder(filter.value || chosenState ? 'No job matches.' : 'There are no jobs.'),
      element('ul', {}, jobs.rows.map(item)),
      pager('offset', jobs));
  },
});

/** @param {import('./types').JobLine} job */
function item(job) {
  const chosen = job.job === state.place.job;
  return element('li', {'data-key': job.job},
    element('a.job-line', {href: linkTo({job: chosen ? '' : job.job}), 'aria-current': chosen && 'true'},
      element('span.top', {}, element('span.name', {}, job.job), badge(job.state)),
      element('span.meaning', {}, job.meaning),
      element('span.bottom', {},
        element('span', {}, job.next && `Next: ${momentTitle(job.next, today())}`),
        job.last && element('span.last', {}, 'Last', mark(job.last)))));
}

/** @param {number} to */
async function turnTo(to) {
  offset = to;
  await view.show();
  list.scrollTop = 0;
}

filter.addEventListener('input', () => turnTo(0));
onClick(list, 'offset', (to) => turnTo(Number(to)));
onClick(byId('job-states'), 'filter', (name) => {
  chosenState = name === chosenState ? '' : name;
  turnTo(0);
});
