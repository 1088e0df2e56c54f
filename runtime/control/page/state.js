// What the page shows. The place is kept in the address's fragment, so that reloading and going back work.

import {dayOf, isDay} from './dates.js';

/** Every member is empty by default. */
const HOME = {
  /** Today, if empty. */
  day: '',
  /** The job that the whole page is narrowed to. */
  job: '',
  run: '',
  /** The filter of the day's runs. */
  outcome: '',
  /** The job whose grouped row of past or of coming runs is open. */
  past: '',
  coming: '',
  /** The filters of the job list. */
  find: '',
  state: '',
};

/** @typedef {typeof HOME} Place */

export const state = {
  /** The scheduler's time at its last answer, and the `performance.now()` of that. */
  now: '',
  heardAt: 0,
  zone: '',
  /** @type {'' | 'silent' | 'store'} What keeps the scheduler from taking a command. */
  outage: '',
  place: placeOfAddress(),
  /** The phrase in the explain box, while it is valid. */
  phrase: '',
};

export const today = () => dayOf(state.now);
export const chosenDay = () => state.place.day || today();

const changes = new EventTarget();
const changed = () => changes.dispatchEvent(new Event('change'));

/** @param {() => void} listener Called when the place or the phrase has changed. */
export function onChange(listener) {
  changes.addEventListener('change', listener);
}

/** @param {string} phrase */
export function setPhrase(phrase) {
  if (phrase === state.phrase) return;
  state.phrase = phrase;
  changed();
}

/** @param {Partial<Place>} change Another day or job closes the grouped row that is open. */
function placeWith(change) {
  return {...state.place, ...('day' in change || 'job' in change ? {past: '', coming: ''} : {}), ...change};
}

/** @param {Partial<Place>} change */
export function linkTo(change) {
  return `#${new URLSearchParams(Object.entries(placeWith(change)).filter(([, value]) => value))}`;
}

/** @param {Partial<Place>} change Made with no new entry in the browser's history. */
export function moveTo(change) {
  const link = linkTo(change);
  state.place = placeWith(change);
  changed();
  history.replaceState(null, '', link);
}

/** @returns {Place} */
function placeOfAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const place = {...HOME, ...Object.fromEntries([...fields].filter(([name]) => Object.keys(HOME).includes(name)))};
  return {...place, day: isDay(place.day) ? place.day : ''};
}

addEventListener('hashchange', () => {
  state.place = placeOfAddress();
  changed();
});
