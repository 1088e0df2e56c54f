// Dates and times as text. The scheduler sends each instant in its own zone (2027-03-14T03:00:00-04:00), so nothing
// here converts between zones, and the browser's zone plays no part.

export const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const MONTH_NAMES = new Intl.DateTimeFormat('en', {month: 'long', timeZone: 'UTC'});
const DAY_MS = 86400000;

/** @param {string} instant */
export const dayOf = (instant) => instant.slice(0, 10);
/** @param {string} day */
export const monthOf = (day) => day.slice(0, 7);
/** @param {string} day */
export const dayNumber = (day) => Number(day.slice(8, 10));
/** @param {string} day @returns 0 for Monday. */
export const weekdayOf = (day) => (new Date(day).getUTCDay() + 6) % 7;
/** @param {string} day */
const monthName = (day) => MONTH_NAMES.format(new Date(day));

/** @param {string} text Whether it is a day that the scheduler knows: 1970-01-01 to 9999-12-31. */
export function isDay(text) {
  return /^\d{4}-\d\d-\d\d$/.test(text) && Date.parse(text) >= 0 && addDays(text, 0) === text;
}

/** @param {string} day @param {number} count */
export function addDays(day, count) {
  return dayOf(new Date(Date.parse(day) + count * DAY_MS).toISOString());
}

/** @param {string} day @param {number} count @returns The same day of that month, or its last. */
export function addMonths(day, count) {
  const date = new Date(day);
  date.setUTCMonth(date.getUTCMonth() + count + 1, 0);
  date.setUTCDate(Math.min(dayNumber(day), date.getUTCDate()));
  return dayOf(date.toISOString());
}

/** @param {string} day @returns `March 2027` */
export const monthTitle = (day) => `${monthName(day)} ${day.slice(0, 4)}`;
/** @param {string} day @returns `Sunday 14 March 2027` */
export const dayTitle = (day) => `${WEEKDAYS[weekdayOf(day)]} ${dayNumber(day)} ${monthTitle(day)}`;

/** @type {{from: string, until: string}[]} The spans in which the clocks show each time twice, as far as known. */
const repeats = [];

/** @param {typeof repeats} spans */
export const noteRepeats = (spans) => repeats.push(...spans);

/** @param {string} instant @returns Its offset if the clocks show that time twice, else ''. */
export function repeatOffset(instant) {
  const at = Date.parse(instant);
  return repeats.some(({from, until}) => Date.parse(from) <= at && at < Date.parse(until)) ? offsetOf(instant) : '';
}

/** @param {string} text @param {string} instant */
export const withRepeatOffset = (text, instant) => `${text} ${repeatOffset(instant)}`.trim();

/** @param {string} instant @returns `03:00`, with seconds only if there are any. */
export const clockOf = (instant) => instant.slice(11, 19).replace(/:00$/, '');

/** @param {string} instant @returns The same, with the offset if that alone tells it from another. */
export const timeOf = (instant) => withRepeatOffset(clockOf(instant), instant);

/** @param {string} instant @returns `03:00:00.000` */
export function preciseTimeOf(instant) {
  return instant.slice(11, 19) + (instant[19] === '.' ? instant.slice(19, 23) : '.000');
}

/** @param {string} instant @returns `UTC-04:00` */
export const offsetOf = (instant) => `UTC${instant.slice(19).replace(/^\.\d+/, '')}`;

/** @param {string} instant @param {string} today @returns `Tomorrow 09:00` or `Sun 14 Mar 03:00` */
export function momentTitle(instant, today) {
  const day = dayOf(instant);
  const near = ['Yesterday', 'Today', 'Tomorrow'][(Date.parse(day) - Date.parse(today)) / DAY_MS + 1];
  const year = day.slice(0, 4) === today.slice(0, 4) ? '' : ` ${day.slice(0, 4)}`;
  const far = `${WEEKDAYS[weekdayOf(day)].slice(0, 3)} ${dayNumber(day)} ${monthName(day).slice(0, 3)}${year}`;
  return `${near || far} ${timeOf(instant)}`;
}

/** @param {string} from @param {string} to */
export const elapsed = (from, to) => duration(Math.max(0, Date.parse(to) - Date.parse(from)));

/** @param {number} ms @returns `12 ms`, `3.4 s`, `5 min 20 s` or `2 h 5 min` */
export function duration(ms) {
  if (ms < 1000) return ms < 1 ? '< 1 ms' : `${Math.floor(ms)} ms`;
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
