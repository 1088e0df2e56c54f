// The small pieces that several views share.

import {causeOf} from './api.js';
import {dayOf, momentTitle} from './dates.js';
import {element, icon} from './dom.js';
import {linkTo, state, today} from './state.js';

/** The outcomes that call for a person, the worst first. */
export const TROUBLES = ['failed', 'timed-out', 'interrupted', 'missed'];
/** Each has an icon and a colour of its own. */
export const OUTCOMES = ['ok', ...TROUBLES, 'stopped', 'skipped', 'running'];

const exact = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', {notation: 'compact'});

/** @param {number} count */
export const number = (count) => exact.format(count);
/** @param {number} count @returns `1,440` or `86K`. */
export const shortNumber = (count) => (count < 10000 ? exact : compact).format(count);
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} kind An outcome or a job's state. */
export function badge(kind) {
  return element(`span.badge.${kind}`, {}, icon(kind), kind);
}

/** @param {api.listed_job | api.explained_job} job A job can be paused or have a run waiting while another is going. */
export function stateBadges({state: name, paused, waiting}) {
  return [
    (name !== 'scheduled' || waiting === 0) && badge(name),
    name === 'running' && paused && badge('paused'),
    waiting > 0 && badge('waiting'),
  ];
}

/** @param {string} kind An outcome, shown as its icon alone. */
export function mark(kind) {
  return element(`span.mark.${kind}`, {role: 'img', 'aria-label': kind, title: kind}, icon(kind));
}

/** @param {string} kind @param {number} count */
export function tally(kind, count) {
  const label = `${number(count)} ${kind === 'scheduled' ? 'coming' : kind}`;
  return element(`span.tally.${kind}`, {role: 'img', 'aria-label': label, title: label},
    icon(kind), shortNumber(count));
}

/** @param {Outcomes} outcomes @returns {[string, number][]} Those that occurred, in one order everywhere. */
export function occurred(outcomes) {
  return OUTCOMES.filter((outcome) => outcome in outcomes).map((outcome) => [outcome, outcomes[outcome]]);
}

/** @param {string} value For `data-filter`. @param {boolean} pressed @param {...import('./dom.js').Child} content */
export function filterButton(value, pressed, ...content) {
  return element('button', {'data-key': value, 'data-filter': value, 'aria-pressed': String(pressed)}, ...content);
}

/**
 * Previous and next buttons that hold the offset to go to, or nothing if one page is all there is.
 * @param {string} name Of the `data-` attribute.
 * @param {api.paged & {rows: unknown[]}} page
 */
export function pager(name, {offset, limit, total, rows}) {
  if (total <= limit) return null;
  /** @param {string} direction @param {number} to */
  const step = (direction, to) => element('button.square', {
    [`data-${name}`]: to, 'aria-label': `${direction} page`, 'aria-disabled': String(to < 0 || to >= total),
  }, icon(direction));
  return element('div.pager', {'data-key': 'pager'},
    element('span', {}, `${number(offset + 1)}–${number(offset + rows.length)} of ${number(total)}`),
    step('previous', offset - limit), step('next', offset + limit));
}

/** @param {string[]} instants Each links to its day. */
export function momentLinks(instants) {
  return element('ul.moments', {}, instants.map((at) => element('li', {},
    element('a', {href: linkTo({day: dayOf(at)}), title: at}, momentTitle(at, today())))));
}

/** @param {string[]} names @param {number} total Of which they are the first. */
export function jobLinks(names, total = names.length) {
  return element('ul.moments', {}, names.map((job) => element('li', {}, element('a', {href: linkTo({job})}, job))),
    total > names.length && element('li', {}, `and ${number(total - names.length)} more`));
}

/** @type {Record<string, string>} */
const OBSTACLES = {
  'previous-run': 'the run before it',
  'place': 'a place under --max-running',
  'store': 'the store',
  'scheduler': 'a scheduler',
};

/** @param {api.activity} job @returns What its first waiting run waits for. */
export function obstacleOf({waits_for: kind, awaited, pools}) {
  if (kind === 'upstream') return awaited.join(', ') || 'the jobs that it is after';
  return kind === 'pool' ? `a place in the pool ${pools.join(', ')}` : OBSTACLES[kind || ''] || 'its turn';
}

/** @param {api.one_off_target} row */
export const oneOffNote = (row) => (row.job_left ? 'its job has left the plan' : '');

/** @param {string} term @param {...(import('./dom.js').Child | import('./dom.js').Child[])} content For a `dl`. */
export function fact(term, ...content) {
  return element('div', {'data-key': term}, element('dt', {}, term), element('dd', {}, ...content));
}

/** @param {string} zone A schedule's. Nothing if it is the page's too. */
export const zoneFact = (zone) => zone !== state.zone && fact('Zone', `${zone}; times below are in ${state.zone}`);
/** @param {string[]} notes */
export const notesFact = (notes) => notes.length > 0 && fact('Note', notes.map((note) => element('p', {}, note)));

/** @param {string} text */
export const placeholder = (text) => element('p.placeholder', {}, text);
/** @param {unknown} error */
export const failure = (error) => element('p.placeholder.error', {}, causeOf(error));
