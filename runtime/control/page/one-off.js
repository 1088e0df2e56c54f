// The form that adds one more run of an existing job on the chosen day.

import {ask, causeOf} from './api.js';
import {momentTitle} from './dates.js';
import {byId, element, inputById, update} from './dom.js';
import {announce} from './commands.js';
import {chosenDay, onChange, state, today} from './state.js';
import {View, reloadAll} from './view.js';

const form = byId('one-off');
const job = inputById('one-off-job');
const time = inputById('one-off-time');
const problem = byId('one-off-error');
let chosenJob = job.value = state.place.job;
let sending = false;

const suggestions = new View({
  question: () => (document.activeElement === job ? {filter: job.value} : null),
  load: async (question) => question && ask('jobs', question),
  draw(jobs) {
    form.hidden = chosenDay() < today();
    if (jobs) update(byId('one-off-jobs'), jobs.rows.map((row) => element('option', {value: row.job})));
  },
});

job.addEventListener('focus', () => suggestions.show());
job.addEventListener('input', () => suggestions.show());
form.addEventListener('input', () => update(problem));

onChange(() => {
  if (chosenJob !== state.place.job) chosenJob = job.value = state.place.job;
  update(problem);
});

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  if (sending) return;
  sending = true;
  try {
    const added = await ask('one-off', {job: job.value.trim(), day: chosenDay(), time: time.value});
    announce(`Added a run of ${added.job}: ${momentTitle(added.due, today())}`);
    update(problem);
    reloadAll();
  } catch (error) {
    update(problem, causeOf(error));
  } finally {
    sending = false;
  }
});
