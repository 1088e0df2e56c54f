// What the page shows. The place is kept in the address's fragment, so that reloading and going back work.

import {dayOf, isDay} from './dates.js';

/** @typedef {{day: string, job: string, run: string}} Place An empty day is today; an empty job is all of them. */

export const state = {
  /** The scheduler's time. */
  now: '',
  zone: '',
  /** @type {Place} */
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

/** @param {Partial<Place>} change */
export function linkTo(change) {
  return `#${new URLSearchParams(Object.entries({...state.place, ...change}).filter(([, value]) => value))}`;
}

/** @param {Partial<Place>} change Made with no new entry in the browser's history. */
export function moveTo(change) {
  const link = linkTo(change);
  state.place = {...state.place, ...change};
  changed();
  history.replaceState(null, '', link);
}

/** @returns {Place} */
function placeOfAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const day = fields.get('day') || '';
  return {day: isDay(day) ? day : '', job: fields.get('job') || '', run: fields.get('run') || ''};
}

addEventListener('hashchange', () => {
  state.place = placeOfAddress();
  changed();
});
