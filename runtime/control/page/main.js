// Starts the views, and reloads them whenever the scheduler's pulse says that something has changed.

import './backfill.js';
import './day.js';
import './explain.js';
import './job.js';
import './job-list.js';
import './month.js';
import './one-off.js';
import './pause-all.js';
import './run.js';
import './shortcuts.js';
import './timeline.js';

import {enter} from './access.js';
import {Refusal, ask} from './api.js';
import {showPulse, showSilence} from './health.js';
import {onChange, state} from './state.js';
import {refreshAll, reloadAll, showAll} from './view.js';

const PULSE_MS = 1000;
/** A scheduler that has not answered for so long is taken to be frozen. */
const SILENCE_MS = 2500;

let entered = false;
let shownRevision = '';

/** @param {api.pulse} pulse */
function refresh(pulse) {
  // Other nodes' changes are not in this one's revision, and `in 5 minutes` moves with the clock.
  const revision = `${pulse.revision} ${pulse.nodes > 0 ? pulse.now : pulse.now.slice(0, 16)}`;
  if (shownRevision) refreshAll(revision !== shownRevision);
  else reloadAll();
  shownRevision = revision;
}

/** @param {unknown} error */
function loseTouch(error) {
  shownRevision = '';
  if (error instanceof Refusal && [401, 403].includes(error.status)) entered = false;
  showSilence(error);
}

async function listen() {
  const watchdog = setTimeout(loseTouch, SILENCE_MS);
  try {
    entered = entered || await enter();
    if (!entered) return;
    const pulse = await ask('pulse');
    showPulse(pulse);
    refresh(pulse);
  } catch (error) {
    loseTouch(error);
  } finally {
    clearTimeout(watchdog);
  }
}

/** @returns {Promise<unknown>} Ends early when the page comes into view, or is given a token. */
function rest() {
  const listening = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, PULSE_MS);
    document.addEventListener('visibilitychange', resolve, {signal: listening.signal});
    if (!entered) document.addEventListener('submit', resolve, {signal: listening.signal});
  }).finally(() => listening.abort());
}

async function beat() {
  for (;;) {
    if (!document.hidden) await listen();
    await rest();
  }
}

onChange(() => state.now && showAll());
beat();
