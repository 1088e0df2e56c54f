// The form that adds one more run of an existing job on the day that its panel names.

import {ask} from './api.js';
import {momentTitle} from './dates.js';
import {byId, element, inputById, update} from './dom.js';
import {announce, command, onSubmit} from './commands.js';
import {onChange, state, today} from './state.js';
import {View} from './view.js';

const form = byId('one-off');
const job = inputById('one-off-job');
const time = inputById('one-off-time');
const problem = byId('one-off-error');
let chosenJob = job.value = state.place.job;

const suggestions = new View({
  question: () => (document.activeElement === job ? {filter: job.value} : null),
  load: async (question) => question && ask('jobs', question),
  draw(jobs) {
    if (jobs) update(byId('one-off-jobs'), jobs.rows.map((row) => element('option', {value: row.job})));
  },
});

job.addEventListener('focus', () => suggestions.show());
job.addEventListener('input', () => suggestions.show());

onChange(() => {
  if (chosenJob !== state.place.job) chosenJob = job.value = state.place.job;
  update(problem);
});

onSubmit(form, async () => {
  const [added] = await command('one-off', {job: job.value.trim(), day: form.dataset.date || '', time: time.value});
  announce(`Added a run of ${added.job}: ${momentTitle(added.due, today())}`);
});
