// Requests to the scheduler. docs/api.md describes them, and types.d.ts gives their replies.

import {noteRepeats} from './dates.js';

/** @typedef {Record<string, string | number | boolean>} Fields Empty strings are left out. */

/** Longer than a `stop` can take. */
const TIMEOUT_MS = 30000;

let key = '';
/** @param {string} given */
export const useKey = (given) => (key = given);

/** The scheduler answered, and said no. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {string} secret @param {string} [body] @returns {Promise<any[]>} The reply's lines. */
async function exchange(path, secret, body) {
  const signal = /** @type {any} TypeScript 4.8 does not know it. */ (AbortSignal).timeout(TIMEOUT_MS);
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET', headers: {'Authorization': `Bearer ${secret}`}, body, signal,
  });
  const lines = (await response.text()).trim().split('\n').map((line) => JSON.parse(line));
  const {error, hint} = lines[lines.length - 1];
  if (!response.ok) throw new Refusal([error, hint].filter(Boolean).join(': '), response.status);
  return lines;
}

/** @param {string} token @returns {Promise<{key: string, reads_only: boolean}>} */
export const fetchKey = async (token) => (await exchange('key', token))[0];

/** @param {string} name @param {Fields} fields */
async function itemsOf(name, fields) {
  const body = JSON.stringify({request: name, ...fields}, (_, value) => (value === '' ? undefined : value));
  return (await exchange('api', key, body)).slice(0, -1);
}

/** @type {Map<string, Promise<unknown>>} */
const repeatsByYear = new Map();

/** @param {string} year Learns when its clocks go back, so that a time which comes twice can be told apart. */
function learnRepeats(year) {
  if (!repeatsByYear.has(year)) {
    repeatsByYear.set(year, itemsOf('repeats', {year: Number(year)})
      .then(([{spans}]) => noteRepeats(spans), () => repeatsByYear.delete(year)));
  }
  return repeatsByYear.get(year);
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {Fields} fields
 * @returns {Promise<Replies[Name][]>} The reply's items.
 */
export async function askAll(name, fields = {}) {
  const items = await itemsOf(name, fields);
  const years = JSON.stringify(items).match(/(?<=[:,[]")(19[7-9]\d|[2-9]\d{3})(?=-\d\d-\d\dT)/g);
  await Promise.all([...new Set(years)].map(learnRepeats));
  return items;
}

/** @template {keyof Replies} Name @param {Name} name @param {Fields} fields @returns The reply's one item. */
export const ask = async (name, fields = {}) => (await askAll(name, fields))[0];

/** @param {string} text @returns It as a sentence. */
export const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()).replace(/([^.?])$/, '$1.');

/** @param {unknown} error */
export const causeOf = (error) => sentence(error instanceof Refusal ? error.message : 'the scheduler does not answer');
