// A job's past runs: as links, and as a chart of their durations and outcomes.

import {duration, momentTitle} from './dates.js';
import {element, icon} from './dom.js';
import {linkTo, state, today} from './state.js';
import {counted, occurred, tally} from './widgets.js';

/** Room for so many bars is kept, so that a few are not drawn huge. */
const LEAST_SLOTS = 20;
/** In percent: a run that took no time can still be seen and clicked. */
const LEAST_HEIGHT = 6;

/** @param {api.record[]} runs */
export function runLinks(runs) {
  return element('ul.moments', {}, runs.map(({run, outcome, due}) => {
    const when = momentTitle(due, today());
    return element('li', {'data-key': run},
      element(`a.${outcome}`, {href: linkTo({run}), 'aria-label': `${when}, ${outcome}`}, icon(outcome), when));
  }));
}

/** @param {api.record} run @returns Milliseconds, up to now if it is going. Null if it never started or was cut off. */
function lengthOf({started, ended, outcome}) {
  const end = outcome === 'running' ? state.now : ended;
  return started && end ? Math.max(0, Date.parse(end) - Date.parse(started)) : null;
}

/** @param {api.record[]} history Latest first. */
export function historyChart(history) {
  if (history.length === 0) return null;
  const lengths = history.flatMap((run) => (run.ended ? [lengthOf(run) || 0] : [])).sort((a, b) => a - b);
  const median = (lengths[Math.floor((lengths.length - 1) / 2)] + lengths[Math.floor(lengths.length / 2)]) / 2;
  const longest = Math.max(...history.map((run) => lengthOf(run) || 0));
  const slot = 100 / Math.max(history.length, LEAST_SLOTS);
  /** @type {Outcomes} */
  const outcomes = {};
  for (const {outcome} of history) outcomes[outcome] = (outcomes[outcome] || 0) + 1;

  const bars = history.map((run, age) => {
    const length = lengthOf(run);
    const height = Math.max(LEAST_HEIGHT, 100 * (length || 0) / Math.max(longest, 1));
    const words = [run.run, run.outcome, momentTitle(run.due, today()), length !== null && duration(length)];
    return element(`rect.${run.outcome}`, {
      'data-key': run.run, 'data-run': run.run, rx: 2,
      x: `${100 - (age + 0.85) * slot}%`, width: `${0.8 * slot}%`, y: `${100 - height}%`, height: `${height}%`,
    }, element('title', {}, words.filter(Boolean).join(', ')));
  });
  const figures = lengths.length > 0 ? `median ${duration(median)}, longest ${duration(longest)}` : '';
  return element('section.history', {'data-key': 'history'},
    element('div.history-head', {},
      element('h3', {}, `Last ${counted(history.length, 'run')}`),
      occurred(outcomes).map(([outcome, count]) => tally(outcome, count)),
      element('span.scale', {}, figures)),
    element('svg.chart', {role: 'img', 'aria-label': `Durations and outcomes, oldest first. ${figures}`}, bars));
}
