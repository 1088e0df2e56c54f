// The chosen job: what it is doing, what it means and does, its history, and the buttons that act on it.

import {ask} from './api.js';
import {orderButton} from './commands.js';
import {elapsed, momentTitle} from './dates.js';
import {byId, element, icon, reveal, update} from './dom.js';
import {historyChart, runLinks} from './history.js';
import {linkTo, state, today} from './state.js';
import {View} from './view.js';
import {
  counted, fact, failure, jobLinks, mark, momentLinks, notesFact, obstacleOf, oneOffNote, stateBadges, zoneFact,
} from './widgets.js';

const MOST_GOING_SHOWN = 10;

const card = byId('job');
/** @type {string | null} Null until the first drawing, which moves neither the page nor the focus. */
let shownJob = null;

new View({
  region: card,
  question: () => ({job: state.place.job}),
  load: async (question) => (question.job ? ask('job', question) : null),
  live: (job) => job !== null && (job.runs.length > 0 || job.waiting > 0),
  draw(job, error) {
    const focused = card.contains(document.activeElement);
    card.hidden = !state.place.job;
    update(card, !card.hidden && [
      element('div.job-head', {},
        element('div.title', {}, element('h2', {tabindex: -1}, job ? job.job : state.place.job),
          job && stateBadges(job)),
        element('div.actions', {}, job && job.planned && actions(job)),
        element('a.button.square', {href: linkTo({job: ''}), 'aria-label': 'Show all jobs', title: 'Show all jobs'},
          icon('failed'))),
      ...(job ? details(job) : [failure(error)]),
    ]);
    if (shownJob !== null && shownJob !== state.place.job) {
      if (!card.hidden) reveal(card.querySelector('h2'));
      else if (focused) reveal(byId('month-title'));
    }
    shownJob = state.place.job;
  },
});

/** @param {api.explained_job} job */
function actions({job, state: name, paused, one_off_of: target}) {
  if (target) return [name !== 'finished' && orderButton('button', 'cancel-one-off', job, 'failed', 'Cancel')];
  return [
    orderButton('button.primary', 'trigger', job, 'running', 'Run now'),
    paused ? orderButton('button', 'resume', job, 'scheduled', 'Resume')
      : name !== 'finished' && orderButton('button', 'pause', job, 'paused', 'Pause'),
    element('button.steers', {'data-key': 'backfill', 'data-backfill': job}, icon('again'), 'Backfill'),
  ];
}

/** @param {api.explained_job} job */
function details(job) {
  const {upstreams = [], downstreams, functions = []} = job;
  /** @param {string} text */
  const source = (text) => element('samp', {}, text);
  return [
    element('p.meaning', {}, job.meaning),
    !job.planned && element('p.detail.warning', {'data-key': 'left'}, 'This job has left the plan.'),
    element('ul.activity', {}, job.runs.slice(0, MOST_GOING_SHOWN).map(goingLine), waitingLine(job)),
    element('dl.facts', {},
      job.one_off_of && fact('One-off of', jobLinks([job.one_off_of]), oneOffNote(job)),
      job.paused_until && fact('Paused until', momentTitle(job.paused_until, today())),
      fact('Rules', job.rules.map((rule) => element('code', {}, rule))),
      job.action && fact('Does', [job.action, ...functions].map(source)),
      job.options && fact('Options', source(job.options)),
      upstreams.length > 0 && fact('Waits for', jobLinks(upstreams)),
      downstreams.length > 0 && fact('Awaited by', jobLinks(downstreams, job.downstream_count)),
      zoneFact(job.zone),
      job.next.length > 0 && fact(job.paused ? 'If resumed' : 'Next', momentLinks(job.next)),
      latestFacts(job),
      notesFact(job.notes)),
    historyChart(job.history),
  ];
}

/** @param {api.going_run} run */
function goingLine(run) {
  const facts = [
    run.started && elapsed(run.started, state.now),
    `attempt ${run.attempt}`,
    run.retry_at && `tries again in ${elapsed(state.now, run.retry_at)}`,
    run.node,
  ];
  return element('li.running', {'data-key': run.run}, mark('running'),
    element('a', {href: linkTo({run: run.run})},
      element('b', {}, run.run), ` ${facts.filter(Boolean).join(' · ')}`, run.step && element('samp', {}, run.step)),
    orderButton('button', 'stop', run.run, 'stopped', 'Stop', `Stop ${run.run}`));
}

/** @param {api.explained_job} job */
function waitingLine(job) {
  if (job.waiting === 0) return null;
  const since = job.waiting_due && `, due ${momentTitle(job.waiting_due, today())}`;
  return element('li.waiting', {'data-key': 'waiting'}, mark('waiting'),
    element('span', {}, element('b', {}, `${counted(job.waiting, 'run')} waiting`), ` for ${obstacleOf(job)}`, since),
    orderButton('button', 'stop', job.job, 'stopped', job.runs.length > 0 ? 'Stop all' : 'Cancel'));
}

/** @param {api.explained_job} job Skips have a line of their own, so that they hide no run. */
function latestFacts({history, latest, last_failure: lastFailure}) {
  const runs = history.slice(0, 5);
  const skips = latest.filter((run) => run.outcome === 'skipped').slice(0, 3);
  return [
    runs.length > 0 && fact('Latest', runLinks(runs)),
    lastFailure && !runs.some(({run}) => run === lastFailure.run) && fact('Last failure', runLinks([lastFailure])),
    skips.length > 0 && fact('Skipped', runLinks(skips)),
  ];
}
