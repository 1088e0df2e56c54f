// Changes that the user asks for, and the notice that follows each. Each is made once, and now or never.

import {Refusal, askAll, causeOf} from './api.js';
import {byId, element, icon, onClick, update} from './dom.js';
import {moveTo, state} from './state.js';
import {reloadAll} from './view.js';

/** The scheduler refuses a command that reaches it later than this after the click. */
const DEADLINE_MS = 3000;
const SLOW_MS = 700;
const DOUBLE_CLICK_MS = 500;

const toast = byId('toast');
let toastTimer = 0;

/** @param {string} text @param {boolean} failed */
export function announce(text, failed = false) {
  // A dialog covers all that is outside it.
  (document.querySelector('dialog[open]') || document.body).append(toast);
  update(toast, text);
  toast.classList.toggle('error', failed);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => update(toast), failed ? 10000 : 4000);
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {import('./api.js').Fields} fields
 */
export async function command(name, fields) {
  if (state.outage === 'silent') throw new Refusal('nothing was done, because the scheduler does not answer', 0);
  // A run can be stopped with no store.
  if (state.outage && name !== 'stop') throw new Refusal('nothing was done, because the store fails', 0);
  const deadline = Math.round(Date.parse(state.now) + performance.now() - state.heardAt + DEADLINE_MS);
  const slow = setTimeout(() => announce(name === 'stop' ? 'Stopping…' : 'Waiting for the scheduler…'), SLOW_MS);
  try {
    return await askAll(name, {...fields, deadline});
  } finally {
    clearTimeout(slow);
    reloadAll();
  }
}

/** @type {Record<string, (subject: string) => Promise<string>>} What each button does, and then says. */
const ORDERS = {
  async 'trigger'(job) {
    const [{run}] = await command('trigger', {job});
    return run ? `Triggered ${job}` : `Triggered ${job}; the run waits its turn`;
  },
  async 'rerun'(old) {
    const [{job, run}] = await command('rerun', {run: old});
    if (run && state.place.run) moveTo({run});
    return run ? `Started ${run}` : `${job} will run again; the run waits its turn`;
  },
  'stop': (job) => command('stop', {job}).then(() => `Stopped ${job}`),
  'pause': (job) => command('pause', {job}).then(() => `Paused ${job}`),
  'resume': (job) => command('resume', {job}).then(() => `Resumed ${job}`),
  'resume-all': () => command('resume', {all: true}).then(() => 'Resumed all jobs'),
  'cancel-one-off': (job) => command('cancel-one-off', {job}).then(() => `Cancelled ${job}`),
  'stop-backfill': (job) => command('backfill', {job, stop: true}).then(() => `Stopped the backfill of ${job}`),
};

/**
 * @param {string} spec As for `element`.
 * @param {string} order One of ORDERS.
 * @param {string} subject The job or run that it acts on, whatever the page has moved on to.
 * @param {string} symbol
 * @param {string} text
 */
export function orderButton(spec, order, subject, symbol, text, label = '') {
  return element(`${spec}.steers`, {'data-order': order, 'data-subject': subject, 'aria-label': label},
    symbol && icon(symbol), text);
}

/** Orders that are not answered yet. */
const pending = new Set();

onClick(document.body, 'order', async (order, button) => {
  const subject = button.getAttribute('data-subject') || '';
  const key = `${order} ${subject}`;
  if (pending.has(key)) return;
  pending.add(key);
  await ORDERS[order](subject).then(announce, (error) => announce(causeOf(error), true));
  pending.delete(key);
});

/**
 * Sends a form once at a time, and shows a refusal in its `.form-error`.
 * @param {HTMLElement} form
 * @param {() => Promise<unknown>} send
 */
export function onSubmit(form, send) {
  const problem = /** @type {Element} */ (form.querySelector('.form-error'));
  form.addEventListener('input', () => update(problem));
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (pending.has(form)) return;
    pending.add(form);
    await send().then(() => update(problem), (error) => update(problem, causeOf(error)));
    pending.delete(form);
  });
}

let lastClick = {at: -Infinity, x: 0, y: 0, ordered: false};

// The second click of two lands on whatever the first has put there: Resume, the next Cancel, a dialog's backdrop.
addEventListener('click', (event) => {
  const {target, timeStamp: at, clientX: x, clientY: y, detail: clicks} = event;
  if (!(target instanceof Element)) return;
  const ordered = target.closest('[data-order]') !== null;
  const soon = at - lastClick.at < DOUBLE_CLICK_MS && Math.hypot(x - lastClick.x, y - lastClick.y) < 8;
  // A key's click has no count and no place.
  const repeated = clicks === 0 ? soon && ordered && lastClick.ordered : soon || clicks > 1;
  lastClick = {at, x, y, ordered};
  if (!repeated || !(ordered || target.closest('[type=submit]') || target.matches('dialog'))) return;
  event.preventDefault();
  event.stopPropagation();
}, {capture: true});

addEventListener('keydown', (event) => {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
});

for (const dialog of document.querySelectorAll('dialog')) {
  onClick(dialog, 'close', () => dialog.close());
  dialog.addEventListener('click', (event) => event.target === dialog && dialog.close());
  dialog.addEventListener('close', () => document.body.append(toast));
}
