// Changes that the user asks for, and the notice that follows each.

import {ask, causeOf} from './api.js';
import {byId, update} from './dom.js';
import {reloadAll} from './view.js';

const toast = byId('toast');
let toastTimer = 0;

/** @param {string} text @param {boolean} failed */
export function announce(text, failed = false) {
  update(toast, text);
  toast.classList.toggle('error', failed);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => update(toast), failed ? 10000 : 4000);
}

const DONE = {trigger: 'Triggered', pause: 'Paused', resume: 'Resumed', 'cancel-one-off': 'Cancelled'};

/** @param {string} name One of DONE's keys. @param {string} job */
export async function sendCommand(name, job) {
  const request = /** @type {keyof DONE} */ (name);
  try {
    await ask(request, {job});
    announce(`${DONE[request]} ${job}`);
  } catch (error) {
    announce(causeOf(error), true);
  }
  await reloadAll();
}
