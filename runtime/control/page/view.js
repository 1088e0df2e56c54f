// A part of the page that shows the answer to one question.

import {Refusal} from './api.js';
import {state} from './state.js';

/** However large the plan, a view spends no more than about this share of the time on refreshing. */
const BUSY_SHARE = 0.2;

/** @type {View<any, any>[]} */
const views = [];

/**
 * It has one request out at most, and never draws the answer to a question that has since changed. Through an outage
 * it keeps the answer that it has.
 * @template Question, Answer
 */
export class View {
  /**
   * @param {object} parts
   * @param {() => Question} parts.question What to ask now.
   * @param {(question: Question) => Promise<Answer>} parts.load
   * @param {(answer: Answer | null, error: unknown) => void} parts.draw The answer is null if `load` failed.
   * @param {() => unknown} [parts.prepare] Draws, at once, what needs no answer.
   * @param {(answer: Answer) => boolean} [parts.live] Whether it changes by the second, as a running run does.
   * @param {HTMLElement} [parts.region] It is `aria-busy` while it shows the answer to another question.
   */
  constructor(parts) {
    this.parts = parts;
    /** The question that was last asked. */
    this.asked = '';
    /** @type {{question: string, answer: Answer | null, error: unknown}} */
    this.shown = {question: '', answer: null, error: null};
    /** It is to ask again: at once, or when it has rested. */
    this.stale = this.outdated = false;
    this.restUntil = 0;
    /** @type {Promise<void> | null} */
    this.loading = null;
    views.push(this);
  }

  /** Asks if the question has changed, and otherwise draws the last answer again. */
  show() {
    if (this.parts.prepare) this.parts.prepare();
    if (this.shown.question !== this.key()) this.setBusy(true);
    if (!this.loading && this.current()) this.draw();
    else if (!this.loading) this.loading = this.catchUp().finally(() => (this.loading = null));
    return this.loading;
  }

  /** Asks again. */
  reload() {
    this.stale = true;
    return this.show();
  }

  /**
   * Asks again if there is a reason to, once it has rested.
   * @param {boolean} changed Whether anything has, in the scheduler.
   */
  refresh(changed) {
    this.outdated = this.outdated || changed;
    if (this.loading || performance.now() < this.restUntil) return;
    const {answer, error} = this.shown;
    const lasting = error instanceof Refusal && error.status === 400;
    if (this.outdated || (error ? !lasting : answer && this.parts.live && this.parts.live(answer))) this.reload();
  }

  /** @private */
  key() {
    return JSON.stringify(this.parts.question());
  }

  /** @private */
  current() {
    return !this.stale && this.asked === this.key();
  }

  /** @private @param {boolean} busy */
  setBusy(busy) {
    if (this.parts.region) this.parts.region.setAttribute('aria-busy', String(busy));
  }

  /** @private */
  draw() {
    this.setBusy(false);
    this.parts.draw(this.shown.answer, this.shown.error);
  }

  /** @private */
  async catchUp() {
    while (!this.current()) {
      const question = this.asked = this.key();
      const began = performance.now();
      this.stale = this.outdated = false;
      this.shown = await this.parts.load(this.parts.question()).then(
        (answer) => ({question, answer, error: null}),
        (error) => {
          const keeps = question === this.shown.question && (state.outage || !(error instanceof Refusal));
          return {question, answer: keeps ? this.shown.answer : null, error};
        });
      this.restUntil = this.shown.error ? 0 : began + (performance.now() - began) / BUSY_SHARE;
      if (question === this.key()) this.draw();
    }
  }
}

export const showAll = () => Promise.all(views.map((view) => view.show()));
export const reloadAll = () => Promise.all(views.map((view) => view.reload()));
/** @param {boolean} changed */
export const refreshAll = (changed) => views.forEach((view) => view.refresh(changed));
