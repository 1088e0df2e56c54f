// The list of jobs. The scheduler filters it and cuts it into pages, so its length does not matter.

import {ask} from './api.js';
import {momentTitle} from './dates.js';
import {byId, element, inputById, onClick, reveal, update} from './dom.js';
import {showTotals} from './health.js';
import {showPauses} from './pause-all.js';
import {linkTo, moveTo, state, today} from './state.js';
import {View} from './view.js';
import {failure, filterButton, mark, oneOffNote, pager, placeholder, shortNumber, stateBadges} from './widgets.js';

const STATES = ['failing', 'running', 'waiting', 'paused', 'scheduled', 'finished'];

const list = byId('job-list');
const filter = inputById('job-filter');
/** The offset holds for one pair of filters. */
let paging = {offset: 0, of: ''};

const view = new View({
  question() {
    const filters = {filter: state.place.find.trim(), state: state.place.state};
    if (paging.of !== JSON.stringify(filters)) {
      paging = {offset: 0, of: JSON.stringify(filters)};
      list.scrollTop = 0;
    }
    return {...filters, offset: paging.offset};
  },
  load: (question) => ask('jobs', question),
  prepare() {
    if (filter.value !== state.place.find) filter.value = state.place.find;
  },
  draw(jobs, error) {
    showTotals(jobs && jobs.totals);
    if (!jobs) return update(list, failure(error));
    showPauses(jobs.totals.paused || 0, jobs.first_resume);
    update(byId('job-states'), STATES.map((name) => filterButton(name, name === state.place.state,
      name, element('b', {}, shortNumber(jobs.states[name] || 0)))));
    update(list,
      jobs.total === 0 && placeholder(jobs.totals.all ? 'No job matches.' : 'There are no jobs.'),
      element('ul', {}, jobs.rows.map(item)),
      pager('offset', jobs));
  },
});

/** @param {api.listed_job} job */
function item(job) {
  const chosen = job.job === state.place.job;
  // A skip says less than the run before it.
  const last = job.last === 'skipped' ? job.last_run || job.last : job.last;
  const marks = [...new Set([job.last_run === 'ok' ? null : job.last_run, last])].flatMap((each) => each || []);
  const oneOff = job.one_off_of && [`A one-off of ${job.one_off_of}`, oneOffNote(job)].filter(Boolean).join('; ');
  return element('li', {'data-key': job.job},
    element('a.job-line', {href: linkTo({job: chosen ? '' : job.job}), 'aria-current': chosen && 'true'},
      element('span.top', {}, element('span.name', {}, job.job), stateBadges(job)),
      element('span.meaning', {}, oneOff || job.meaning),
      element('span.bottom', {},
        element('span', {}, job.next && `Next: ${momentTitle(job.next, today())}`),
        last && element('span.last', {}, 'Last', marks.map(mark)))));
}

filter.addEventListener('input', () => moveTo({find: filter.value}));
onClick(byId('job-states'), 'filter', (name) => moveTo({state: name === state.place.state ? '' : name}));
onClick(list, 'offset', async (offset) => {
  paging.offset = Number(offset);
  await view.show();
  list.scrollTop = 0;
  reveal(list.querySelector('a'));
});
