// Starts the views, and reloads them whenever the scheduler's pulse says that something has changed.

import './day.js';
import './explain.js';
import './job.js';
import './job-list.js';
import './month.js';
import './one-off.js';
import './run.js';

import {Refusal, ask, causeOf} from './api.js';
import {offsetOf} from './dates.js';
import {byId, update} from './dom.js';
import {onChange, state} from './state.js';
import {reloadAll, showAll} from './view.js';
import {counted, number} from './widgets.js';

const PULSE_MS = 1000;
/** However large the plan, reloading takes no more than about this share of the time. */
const BUSY_SHARE = 0.2;

let shownRevision = '';
let reloadAfter = 0;

/** @param {string} kind @param {string} summary @param {string} alarm */
function showHealth(kind, summary, alarm) {
  byId('health').className = kind;
  update(byId('health'), summary);
  update(byId('alarm'), alarm);
}

/** @param {import('./types').Pulse} pulse */
function showPulse(pulse) {
  state.now = pulse.now;
  state.zone = pulse.zone;
  update(byId('clock'), pulse.now.slice(11, 19));
  update(byId('zone'), pulse.zone === 'UTC' ? pulse.zone : `${pulse.zone} · ${offsetOf(pulse.now)}`);
  const summary = [
    counted(pulse.jobs, 'job'),
    pulse.nodes > 0 ? counted(pulse.nodes, 'node') : pulse.running > 0 && `${number(pulse.running)} running`,
  ].filter(Boolean).join(' · ');
  if (pulse.failure) showHealth('failed', summary, `No run can start, because the store fails: ${pulse.failure}`);
  else showHealth('ok', summary, '');

  // Other nodes' changes are not in this one's revision, and `in 5 minutes` moves with the clock.
  const revision = `${pulse.revision} ${pulse.nodes > 0 ? pulse.now : pulse.now.slice(0, 16)}`;
  if (revision === shownRevision || performance.now() < reloadAfter) return;
  shownRevision = revision;
  reloadAfter = Infinity;
  const began = performance.now();
  reloadAll().finally(() => (reloadAfter = began + (performance.now() - began) / BUSY_SHARE));
}

/** @param {unknown} error */
function showSilence(error) {
  const restarted = error instanceof Refusal && error.status === 401;
  showHealth('failed', 'Disconnected', restarted
    ? 'The scheduler has started again, with a new token. Open the address that it printed.'
    : `${causeOf(error)} What you see may be out of date.`);
  shownRevision = '';
}

async function beat() {
  if (!document.hidden) await ask('pulse').then(showPulse, showSilence);
  setTimeout(beat, PULSE_MS);
}

onChange(() => state.now && showAll());
beat();
