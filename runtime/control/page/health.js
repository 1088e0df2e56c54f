// The masthead: the dot, what is wrong, and the clock. The dot is green only while all is known to be well.

import {causeOf, sentence} from './api.js';
import {offsetOf} from './dates.js';
import {byId, element, icon, update} from './dom.js';
import {state} from './state.js';
import {counted, number} from './widgets.js';

/** @typedef {{tone: string, label: string, text: string}} Trouble */

/** The states that the masthead counts, with the look of each. */
const COUNTED = {failing: 'failed', running: 'running', waiting: 'waiting', paused: 'paused'};

/** @type {Trouble[]} The worst first. */
let troubles = [];
let nodes = 0;
/** @type {Record<string, number> | null} How many jobs are in each state, if that is known. */
let totals = null;

/** @param {api.pulse} pulse @returns {Trouble[]} */
function troublesOf({failure, stopping, running, refused_reload: refusal, warnings}) {
  /** @param {string} label @param {string} text */
  const fault = (label, text, tone = 'failed') => ({tone, label, text: sentence(text)});
  const going = running > 0 ? `, and it waits for ${counted(running, 'run')} to end` : '';
  return [
    failure ? [fault('Store failing', `No run can start, because the store fails: ${failure}`)] : [],
    stopping ? [fault('Stopping', `The scheduler is stopping: it starts no more runs${going}`)] : [],
    refusal ? [fault('Plan refused', `The saved plan was refused, and the old one still runs: ${refusal}`)] : [],
    warnings.map((warning) => fault('Needs attention', warning, 'warning')),
  ].flat();
}

/** @param {api.pulse} pulse */
export function showPulse(pulse) {
  Object.assign(state, {now: pulse.now, heardAt: performance.now(), zone: pulse.zone});
  state.outage = pulse.failure ? 'store' : '';
  update(byId('clock'), pulse.now.slice(11, 19));
  update(byId('zone'), pulse.zone === 'UTC' ? pulse.zone : `${pulse.zone} · ${offsetOf(pulse.now)}`);
  troubles = troublesOf(pulse);
  nodes = pulse.nodes;
  draw();
}

/** @param {unknown} error */
export function showSilence(error) {
  state.outage = 'silent';
  troubles = [{tone: 'failed', label: 'Disconnected', text: `${causeOf(error)} What you see may be out of date.`}];
  if (byId('gate').hidden) byId('page').hidden = false;
  draw();
}

/** @param {Record<string, number> | null} counts */
export function showTotals(counts) {
  totals = counts;
  draw();
}

function draw() {
  const [worst] = troubles;
  const counts = totals || {};
  const idle = counts.paused > 0 && counts.paused + (counts.finished || 0) >= counts.all;
  const summary = [totals && counted(counts.all || 0, 'job'), nodes > 0 && counted(nodes, 'node')].filter(Boolean);
  byId('health').className = worst ? worst.tone : !totals ? 'unknown' : counts.failing || idle ? 'warning' : 'ok';
  update(byId('health'), worst ? worst.label : summary.join(' · '));
  update(byId('totals'), Object.entries(COUNTED).map(([name, look]) => counts[name] > 0 &&
    element(`a.badge.${look}`, {'data-key': name, 'data-skip': 'jobs-title', href: `#state=${name}`},
      icon(look), number(counts[name]), element('span.word', {}, ` ${name}`))));
  // A dialog covers the masthead, so it has an alarm of its own.
  for (const alarm of document.querySelectorAll('.alarm')) {
    update(alarm, troubles.map(({tone, text}) => element(`p.${tone}`, {}, text)));
  }
  document.body.classList.toggle('outage', state.outage !== '');
  document.title = worst ? `${worst.label} · sched` : 'sched';
}

// What the masthead covers is out of view, and it grows with its alarm.
new ResizeObserver(([{target}]) => {
  document.documentElement.style.setProperty('--masthead', `${target.getBoundingClientRect().height}px`);
}).observe(byId('masthead'));
