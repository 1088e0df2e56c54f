// Dates and times as text. The scheduler sends each instant in its own zone (2027-03-14T03:00:00-04:00), so nothing
// here converts between zones, and the browser's zone plays no part.

export const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const MONTHS = [
  'January', 'February', 'March', 'April', 'May', 'June',
  'July', 'August', 'September', 'October', 'November', 'December',
];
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
const monthName = (day) => MONTHS[Number(day.slice(5, 7)) - 1];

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

/** @param {string} instant @returns `03:00`, with seconds and milliseconds only if there are any. */
export function timeOf(instant) {
  return preciseTimeOf(instant).replace(/\.000$/, '').replace(/:00$/, '');
}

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

/** @param {string} from @param {string} to @returns `12 ms`, `3.4 s`, `5 min 20 s` or `2 h 5 min` */
export function elapsed(from, to) {
  const ms = Math.max(0, Date.parse(to) - Date.parse(from));
  if (ms < 1000) return ms < 1 ? '< 1 ms' : `${ms} ms`;
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
