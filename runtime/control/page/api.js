// Requests to the scheduler. docs/api.md describes them, and types.d.ts gives their replies.

/** @typedef {import('./types').Replies} Replies */

const token = new URLSearchParams(location.search).get('token') || '';

/** The scheduler answered, and said no. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {Record<string, string | number | boolean>} fields Empty strings are left out.
 * @returns {Promise<Replies[Name]>} The reply's first item.
 */
export async function ask(name, fields = {}) {
  const response = await fetch('api', {
    method: 'POST',
    headers: {'Authorization': `Bearer ${token}`, 'Content-Type': 'application/json'},
    body: JSON.stringify({request: name, ...fields}, (_, value) => (value === '' ? undefined : value)),
  });
  const lines = (await response.text()).trim().split('\n').map((line) => JSON.parse(line));
  const {error, hint} = lines[lines.length - 1];
  if (!response.ok) throw new Refusal([error, hint].filter(Boolean).join(': '), response.status);
  return lines[0];
}

/** @param {unknown} error @returns Its cause, as a sentence. */
export function causeOf(error) {
  if (!(error instanceof Refusal)) return 'The scheduler does not answer.';
  return error.message.replace(/^./, (first) => first.toUpperCase()).replace(/([^.?])$/, '$1.');
}
