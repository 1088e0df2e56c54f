// A part of the page that shows the answer to one question.

/** @type {View<any, any>[]} */
const views = [];

/**
 * It has one request out at most, and never draws the answer to a question that has since changed.
 * @template Question, Answer
 */
export class View {
  /**
   * @param {object} parts
   * @param {() => Question} parts.question What to ask now.
   * @param {(question: Question) => Promise<Answer>} parts.load
   * @param {(answer: Answer | null, error: unknown) => void} parts.draw The answer is null if `load` failed.
   */
  constructor(parts) {
    this.parts = parts;
    /** The question that was last answered. */
    this.answered = '';
    this.stale = false;
    /** @type {Promise<void> | null} */
    this.loading = null;
    this.redraw = () => {};
    views.push(this);
  }

  /** Asks if the question has changed, and otherwise draws the last answer again. */
  show() {
    if (!this.loading && this.current()) this.redraw();
    else if (!this.loading) this.loading = this.catchUp().finally(() => (this.loading = null));
    return this.loading;
  }

  /** Asks again. */
  reload() {
    this.stale = true;
    return this.show();
  }

  /** @private */
  current() {
    return !this.stale && this.answered === JSON.stringify(this.parts.question());
  }

  /** @private */
  async catchUp() {
    while (!this.current()) {
      const question = this.parts.question();
      this.stale = false;
      this.answered = JSON.stringify(question);
      this.redraw = await this.parts.load(question).then(
        (answer) => () => this.parts.draw(answer, null),
        (error) => () => this.parts.draw(null, error));
      if (this.answered === JSON.stringify(this.parts.question())) this.redraw();
    }
  }
}

export const showAll = () => Promise.all(views.map((view) => view.show()));
export const reloadAll = () => Promise.all(views.map((view) => view.reload()));
