// Getting in. The token leaves the address at once, and is traded for a key that the browser keeps. Storage is used
// and no cookie, since a cookie goes to every port of a host.

import {Refusal, fetchKey, useKey} from './api.js';
import {byId, inputById, update} from './dom.js';

const KEY = 'sched.key';
const READ_KEY = 'sched.read-key';

/** The token that was given last, until it has been traded. */
let token = new URLSearchParams(location.search).get('token') || '';
/** This tab's key, in case the browser stores nothing. */
let key = '';
history.replaceState(null, '', location.pathname + location.hash);

/** @template Result @param {() => Result} use A browser can be set to refuse all storage. */
function ifStored(use) {
  try {
    return use();
  } catch (error) {
    return null;
  }
}

/** @returns {string[]} This tab's own key comes first, so that a tab that only reads stays so. */
function candidates() {
  const kept = ifStored(() => [sessionStorage.getItem(KEY), localStorage.getItem(KEY), localStorage.getItem(READ_KEY)]);
  return [...new Set([token, key, ...(kept || [])])].flatMap((each) => (each ? [each] : []));
}

/** @param {boolean} locked */
function showGate(locked) {
  byId('gate').hidden = !locked;
  byId('page').hidden = locked;
  if (locked) document.querySelectorAll('dialog').forEach((dialog) => dialog.close());
}

/** @returns Whether the scheduler lets this page in. It throws if the scheduler does not answer. */
export async function enter() {
  for (const candidate of candidates()) {
    const given = await fetchKey(candidate).catch((error) => (error instanceof Refusal ? null : Promise.reject(error)));
    if (candidate === token) {
      update(byId('gate-error'), !given && 'That token is wrong, or is from an earlier start of the scheduler.');
      token = '';
    }
    if (!given) continue;
    useKey(key = given.key);
    ifStored(() => {
      sessionStorage.setItem(KEY, key);
      localStorage.setItem(given.reads_only ? READ_KEY : KEY, key);
    });
    document.body.classList.toggle('reads-only', given.reads_only);
    showGate(false);
    return true;
  }
  showGate(true);
  return false;
}

byId('gate-form').addEventListener('submit', (event) => {
  event.preventDefault();
  const field = inputById('gate-token');
  token = encodeURIComponent(field.value.trim().replace(/^.*[?&]token=|#.*$/g, ''));
  field.value = '';
});
