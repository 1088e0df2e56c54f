// The month grid: a count of each day's runs, the few most worth naming, and the previewed phrase's.

import {ask} from './api.js';
import {
  WEEKDAYS, addDays, addMonths, dayNumber, dayTitle, isDay, monthOf, monthTitle, timeOf, weekdayOf,
} from './dates.js';
import {byId, element, icon, onClick, reveal, update} from './dom.js';
import {chosenDay, moveTo, state, today} from './state.js';
import {View} from './view.js';
import {OUTCOMES, counted, failure, number, occurred, shortNumber, tally} from './widgets.js';

const grid = byId('grid');

/** @type {api.month_day[]} */
let days = [];
/** @type {api.month_day[]} */
let previewDays = [];

new View({
  question: () => ({month: monthOf(chosenDay()), job: state.place.job}),
  load: (question) => ask('month', question),
  draw(month, error) {
    days = month ? month.days : [];
    draw();
    update(byId('month-scope'), month ? state.place.job || 'All jobs' : failure(error));
  },
});

new View({
  question: () => ({month: monthOf(chosenDay()), phrase: state.phrase}),
  load: async (question) => (question.phrase ? ask('month', question) : null),
  draw(month) {
    previewDays = month ? month.days : [];
    draw();
  },
});

function draw() {
  const focused = grid.contains(document.activeElement);
  const month = monthOf(chosenDay());
  const weeks = [];
  let monday = addDays(`${month}-01`, -weekdayOf(`${month}-01`));
  do {
    const start = monday;
    weeks.push(element('div.week', {role: 'row'}, WEEKDAYS.map((_, index) => cell(addDays(start, index), month))));
    monday = addDays(monday, 7);
  } while (monthOf(monday) === month);

  update(byId('month-title'), monthTitle(month));
  update(grid,
    element('div.weekdays', {role: 'row'},
      WEEKDAYS.map((name) => element('div.caps', {role: 'columnheader', 'aria-label': name}, name.slice(0, 3)))),
    weeks);
  const chosen = grid.querySelector('[aria-selected=true]');
  if (focused && chosen instanceof HTMLElement && chosen !== document.activeElement) chosen.focus();
}

/** @param {string} date @param {string} month */
function cell(date, month) {
  if (monthOf(date) !== month) {
    return element('div.day.outside', {role: 'gridcell', 'aria-disabled': 'true'},
      isDay(date) && element('span.day-number', {}, String(dayNumber(date))));
  }
  /** @param {api.month_day[]} list @returns {api.month_day} */
  const find = (list) => list.find((day) => day.date === date) || {date, coming: 0, past: {}, named: []};
  const day = find(days);
  const preview = find(previewDays);
  const past = occurred(day.past);
  const chosen = date === chosenDay();
  const label = [
    dayTitle(date),
    ...past.map(([outcome, count]) => `${number(count)} ${outcome}`),
    day.coming > 0 && `${number(day.coming)} coming`,
    preview.coming > 0 && `${counted(preview.coming, 'run')} of the phrase`,
  ].filter(Boolean).join(', ');
  const entries = [
    ...preview.named.map((row) => entry(row, 'preview', 'phrase')),
    ...day.named.map((row) => entry(row, row.outcome || 'scheduled', row.job)),
  ];
  const runs = past.reduce((sum, [, count]) => sum + count, day.coming);
  const named = day.named.reduce((sum, row) => sum + row.count, 0);
  const classes = [
    date < today() && 'past',
    preview.coming > 0 && 'previewed',
    state.place.job && named === runs && 'all-named',
  ];
  return element(['div.day', ...classes].filter(Boolean).join('.'), {
    role: 'gridcell', 'data-key': date, 'data-day': date, tabindex: chosen ? 0 : -1,
    'aria-selected': String(chosen), 'aria-current': date === today() && 'date',
  },
  element('span.unseen', {}, label),
  element('span.day-number', {'aria-hidden': 'true'}, String(dayNumber(date))),
  element('div.entries', {'aria-hidden': 'true'}, entries),
  element('div.tallies', {'aria-hidden': 'true'},
    past.map(([outcome, count]) => tally(outcome, count)),
    day.coming > 0 && tally('scheduled', day.coming),
    preview.coming > 0 && tally('preview', preview.coming)));
}

/** @param {api.row} row @param {string} kind @param {string} name */
function entry(row, kind, name) {
  const when = row.count === 1 ? row.due.slice(11, 16) : `×${shortNumber(row.count)}`;
  return element(`div.entry.${kind}`, {title: `${name} ${row.count === 1 ? timeOf(row.due) : when}`},
    kind !== 'scheduled' && icon(kind), element('span.name', {}, name),
    element(row.count === 1 ? 'span.when.time' : 'span.when', {}, when));
}

/** @param {string} day */
function choose(day) {
  if (!isDay(day)) return;
  moveTo({day});
  // The grid moves at once; its counts follow.
  draw();
}

/** @param {string} day On a narrow screen its runs are below the fold. */
function open(day) {
  choose(day);
  byId('day-title').scrollIntoView({block: 'nearest'});
}

grid.addEventListener('keydown', (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const day = chosenDay();
  const months = event.shiftKey ? 12 : 1;
  /** @type {Record<string, string | undefined>} */
  const targets = {
    ArrowLeft: addDays(day, -1), ArrowRight: addDays(day, 1), ArrowUp: addDays(day, -7), ArrowDown: addDays(day, 7),
    Home: addDays(day, -weekdayOf(day)), End: addDays(day, 6 - weekdayOf(day)),
    PageUp: addMonths(day, -months), PageDown: addMonths(day, months),
  };
  const target = targets[event.key];
  if (target) choose(target);
  else if (event.key === 'Enter' || event.key === ' ') reveal(byId('day-title'));
  else return;
  event.preventDefault();
});

onClick(grid, 'day', open);
byId('previous-month').addEventListener('click', () => choose(addMonths(chosenDay(), -1)));
byId('next-month').addEventListener('click', () => choose(addMonths(chosenDay(), 1)));
byId('this-month').addEventListener('click', () => moveTo({day: ''}));
update(byId('legend'), ['scheduled', ...OUTCOMES].map((kind) =>
  element(`li.${kind}`, {}, icon(kind), kind === 'scheduled' ? 'coming' : kind)));
