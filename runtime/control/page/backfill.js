// Backfills: the dialog that counts one and starts it, and the progress of those that are going.

import {askAll} from './api.js';
import {announce, command, onSubmit, orderButton} from './commands.js';
import {addDays, momentTitle} from './dates.js';
import {byId, dialogById, element, inputById, onClick, update} from './dom.js';
import {linkTo, state, today} from './state.js';
import {View} from './view.js';
import {counted, number, tally} from './widgets.js';

const card = byId('backfills');
const dialog = dialogById('backfill');
const form = byId('backfill-form');
let job = '';
/** The fields of the backfill whose runs have been counted, as JSON. The next submit starts it. */
let countedFields = '';

new View({
  question: () => ({job: state.place.job}),
  load: () => askAll('backfills', {zone: state.zone}),
  live: (backfills) => backfills.some((each) => each.state === 'running'),
  draw(backfills) {
    const shown = (backfills || []).filter((each) => each.state === 'running' || each.job === state.place.job);
    card.hidden = shown.length === 0;
    update(card, shown.map(progress));
  },
});

/** @param {api.backfill} backfill */
function progress(backfill) {
  const {total, ok, failed, skipped, running} = backfill;
  const ended = ok + failed + skipped;
  const going = backfill.state === 'running';
  const span = [backfill.from, backfill.until].map((at) => momentTitle(at, today())).join(' to ');
  const tone = failed > 0 ? 'failed' : going ? 'running' : ok === total ? 'ok' : 'stopped';
  return element(`div.backfill.${tone}`, {'data-key': `${backfill.job} ${backfill.backfill}`},
    element('p', {}, 'Backfill of ', element('a.name', {href: linkTo({job: backfill.job})}, backfill.job),
      element('small', {}, span)),
    going && orderButton('button', 'stop-backfill', backfill.job, 'stopped', 'Stop',
      `Stop the backfill of ${backfill.job}`),
    element('progress', {max: total, value: ended, 'aria-label': `Backfill of ${backfill.job}`}),
    element('p.counts', {}, element('span', {}, `${number(ended)} of ${number(total)}, ${backfill.state}`),
      Object.entries({ok, failed, skipped, running}).map(([kind, count]) => count > 0 && tally(kind, count))));
}

/** @param {api.backfill[]} planned The chosen job's, then those of the jobs after it. @param {string} fields */
function showCount(planned, fields) {
  const any = planned.some((each) => each.total > 0);
  countedFields = any ? fields : '';
  update(byId('backfill-submit'), any ? 'Start the backfill' : 'Count the runs');
  update(byId('backfill-count'), planned.map((each) => element('p', {},
    `${each.job}: ${counted(each.total, 'run')}`, each.left_out > 0 && `, leaving out ${number(each.left_out)} ok`)));
}

onClick(document.body, 'backfill', (name) => {
  job = name;
  update(byId('backfill-title'), `Backfill ${job}`);
  const day = state.place.day && state.place.day <= today() ? state.place.day : addDays(today(), -1);
  inputById('backfill-from').value = inputById('backfill-until').value = day;
  update(byId('backfill-error'));
  showCount([], '');
  dialog.showModal();
});
form.addEventListener('input', () => showCount([], ''));

onSubmit(form, async () => {
  const fields = {
    job,
    zone: state.zone,
    from: inputById('backfill-from').value,
    until: inputById('backfill-until').value,
    parallel: inputById('backfill-parallel').valueAsNumber,
    all: inputById('backfill-all').checked,
    alone: inputById('backfill-alone').checked,
  };
  if (countedFields !== JSON.stringify(fields)) {
    const items = await command('backfill', {...fields, dry_run: true});
    return showCount(items.filter((item) => 'total' in item), JSON.stringify(fields));
  }
  await command('backfill', fields);
  dialog.close();
  announce(`Started the backfill of ${job}`);
});
