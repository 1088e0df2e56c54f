// The chosen day as a lane for each job, where runs that overlap and runs that wait can be seen.

import {ask} from './api.js';
import {clockOf, dayTitle, duration, elapsed, repeatOffset, timeOf} from './dates.js';
import {byId, element, onClick, reveal, update} from './dom.js';
import {chosenDay, linkTo, state} from './state.js';
import {View} from './view.js';
import {TROUBLES, counted, failure, number, pager, placeholder} from './widgets.js';

/** @typedef {{from: number, until: number}} Span In milliseconds since 1970. */

const TRACK_HEIGHT = 14;
const MOST_TRACKS = 8;
/** These took no time. They are marks along the foot of the lane. */
const MARKS = ['skipped', 'missed', 'scheduled'];

const card = byId('timeline');
const lanes = byId('lanes');
/** The zoom and the offset hold for one day and job. With no zoom, the scheduler fits it to what has happened. */
let sight = {zoom: /** @type {Span | null} */ (null), offset: 0, of: ''};
/** @type {api.timeline | null} */
let shown = null;

const view = new View({
  region: lanes,
  question() {
    const subject = {day: chosenDay(), job: state.place.job};
    if (sight.of !== JSON.stringify(subject)) sight = {zoom: null, offset: 0, of: JSON.stringify(subject)};
    return {...subject, ...sight.zoom, offset: sight.offset};
  },
  load: (question) => ask('timeline', question),
  prepare: () => update(byId('timeline-day'), dayTitle(chosenDay())),
  live: ({rows}) => rows.some(({bars}) => bars.some(isOpen)),
  draw(timeline, error) {
    shown = timeline;
    if (!timeline) return update(lanes, failure(error));
    update(lanes,
      axis(timeline),
      element('ul', {}, timeline.rows.map(({job, bars}) => lane(job, bars, timeline))),
      timeline.total === 0 && placeholder('Nothing runs in this span.'),
      timeline.partial && placeholder('Only the failures and the latest runs are drawn. Zoom in to see the others.'),
      pager('lanes', timeline));
  },
});

/** @param {api.bar} bar Whether it still grows. */
const isOpen = ({kind, run}) => kind === 'running' || (kind === 'waiting' && !run);

/** @param {string} instant @param {Span} span @returns In percent, within the span. */
function position(instant, {from, until}) {
  return Math.max(0, Math.min(100, 100 * (Date.parse(instant) - from) / (until - from)));
}

/** @param {api.timeline} timeline */
function axis(timeline) {
  const labels = timeline.ticks.map((tick) => ({tick, x: position(tick, timeline)})).filter(({x}) => x < 94)
    .flatMap(({tick, x}) => [
      element('text', {x: `${x}%`, y: 22}, clockOf(tick)),
      element('text.offset', {x: `${x}%`, y: 10}, repeatOffset(tick)),
    ]);
  const length = duration(Math.round((timeline.until - timeline.from) / 1000) * 1000);
  return element('div.axis', {}, element('span', {}, length), element('svg', {'aria-hidden': 'true'}, labels));
}

/** @param {api.bar[]} bars In order. @returns The track of each: runs that overlap get one each, beside their waits. */
function tracksOf(bars) {
  /** @type {{end: number, run?: string}[]} */
  const tracks = [];
  return bars.map(({kind, from, until, run}) => {
    if (MARKS.includes(kind)) return 0;
    const candidates = [
      tracks.findIndex((track) => run && track.run === run),
      tracks.findIndex((track) => track.end <= Date.parse(from)),
      Math.min(tracks.length, MOST_TRACKS - 1),
    ];
    const index = candidates.find((each) => each >= 0) || 0;
    tracks[index] = {end: Date.parse(until), run};
    return index;
  });
}

/** @param {string} job @param {api.bar[]} bars @param {api.timeline} timeline */
function lane(job, bars, timeline) {
  const tracks = tracksOf(bars);
  const height = (Math.max(0, ...tracks) + 1) * TRACK_HEIGHT + 12;
  /** @param {string} spec @param {string} at */
  const rule = (spec, at) => {
    const x = `${position(at, timeline)}%`;
    return element(spec, {x1: x, x2: x, y2: height});
  };
  const now = position(state.now, timeline);
  const shapes = bars.map((bar, index) => ({bar, shape: rectangle(job, bar, tracks[index], height, timeline)}));
  // What went wrong is drawn over the rest.
  shapes.sort((a, b) => Number(TROUBLES.includes(a.bar.kind)) - Number(TROUBLES.includes(b.bar.kind)));
  return element('li', {'data-key': job},
    element('a.name', {href: linkTo({job})}, job),
    element('svg', {height, role: 'img', 'aria-label': summary(bars)},
      timeline.ticks.map((tick) => rule('line', tick)),
      now > 0 && now < 100 && rule('line.now', state.now),
      shapes.map(({shape}) => shape)));
}

/** @param {string} job @param {api.bar} bar @param {number} track @param {number} laneHeight @param {Span} span */
function rectangle(job, {kind, from, until, count, run}, track, laneHeight, span) {
  const top = 6 + track * TRACK_HEIGHT;
  const [y, height] = kind === 'waiting' ? [top + 4, 2] : kind === 'skipped' ? [laneHeight - 5, 2] : [top, 10];
  const words = [
    count === 1 ? run || job : `${job} ×${number(count)}`,
    kind === 'scheduled' ? 'coming' : kind,
    timeOf(from),
    until !== from && elapsed(from, until),
  ];
  return element(`rect.${kind}`, {
    x: `${position(from, span)}%`, width: `${Math.max(0.1, position(until, span) - position(from, span))}%`, y, height,
    'data-run': (count === 1 || MARKS.includes(kind)) && run,
    'data-zoom': count > 1 && !MARKS.includes(kind) && `${Date.parse(from)} ${Date.parse(until)}`,
  }, element('title', {}, words.filter(Boolean).join(', ')));
}

/** @param {api.bar[]} bars */
function summary(bars) {
  const overlapping = tracksOf(bars.filter(({kind}) => kind !== 'waiting')).some((track) => track > 0);
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const {kind, count} of bars) counts.set(kind, (counts.get(kind) || 0) + count);
  const parts = [...counts].map(([kind, count]) =>
    (kind === 'waiting' ? counted(count, 'wait') : `${number(count)} ${kind === 'scheduled' ? 'coming' : kind}`));
  return parts.join(', ') + (overlapping ? '; some overlap' : '');
}

/** @param {number} from @param {number} length Moves the span, where it must, to keep it within the day. */
function zoomTo(from, length) {
  if (!shown) return;
  const begin = Math.round(Math.max(shown.day_from, Math.min(from, shown.day_until - length)));
  sight = {...sight, zoom: {from: begin, until: begin + Math.round(length)}, offset: 0};
  view.show();
}

onClick(card, 'sight', (step) => {
  if (step === 'fit') {
    sight = {...sight, zoom: null, offset: 0};
    view.show();
  } else if (shown) {
    const {from, until} = shown;
    const length = until - from;
    const now = Date.parse(state.now);
    const anchor = now > from && now < until ? now : from + length / 2;
    /** @type {Record<string, [number, number]>} */
    const spans = {
      day: [0, shown.day_until - shown.day_from],
      earlier: [from - length / 2, length],
      later: [from + length / 2, length],
      in: [anchor - (anchor - from) / 3, length / 3],
      out: [anchor - (anchor - from) * 3, length * 3],
    };
    zoomTo(...spans[step]);
  }
});
onClick(lanes, 'zoom', (span) => {
  const [from, until] = span.split(' ').map(Number);
  const length = Math.min(until - from + 2000, shown ? (shown.until - shown.from) / 3 : Infinity);
  zoomTo((from + until - length) / 2, length);
});
onClick(lanes, 'lanes', async (offset) => {
  sight.offset = Number(offset);
  await view.show();
  reveal(byId('timeline-title'), 'start');
});
