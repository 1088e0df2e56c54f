// The box that explains a phrase as it is typed, and marks its faults where they are.

import {ask} from './api.js';
import {byId, element, inputById, update} from './dom.js';
import {setPhrase} from './state.js';
import {View} from './view.js';
import {fact, failure, momentLinks, notesFact, zoneFact} from './widgets.js';

const input = inputById('phrase');
const marks = byId('phrase-marks');
const panel = byId('explanation');

const view = new View({
  question: () => ({phrase: input.value}),
  load: async (question) => (question.phrase.trim() ? ask('explain', question) : null),
  draw(answer, error) {
    const faults = answer ? answer.faults : [];
    const meaning = answer && answer.explanation;
    input.setAttribute('aria-invalid', String(Boolean(answer) && !meaning));
    underline(faults);
    update(panel, Boolean(error) && failure(error), faults.map(message), meaning && explanation(meaning));
    follow();
    setPhrase(meaning ? input.value : '');
  },
});

/** @param {api.fault[]} faults Lays an invisible copy of the phrase over the input, with the faults underlined. */
function underline(faults) {
  // The scheduler counts characters, as spreading does; a string's own indices count an emoji twice.
  const characters = [...input.value, ' '];
  const pieces = [];
  let done = 0;
  for (const fault of faults) {
    const begin = Math.max(done, fault.column - 1);
    const end = Math.max(begin, fault.column - 1 + fault.width);
    pieces.push(characters.slice(done, begin).join(''),
      element(`mark.${fault.severity}`, {}, characters.slice(begin, end).join('')));
    done = end;
  }
  update(marks, pieces, characters.slice(done).join(''));
}

/** @param {api.fault} fault */
function message(fault) {
  return element(`p.fault.${fault.severity}`, {},
    element('span.unseen', {}, `${fault.severity} at character ${fault.column}: `),
    fault.message, fault.hint && element('b', {}, fault.hint));
}

/** Keeps the underlines on their words, and each message under its word, as far as there is room. */
function follow() {
  marks.scrollLeft = input.scrollLeft;
  const words = marks.querySelectorAll('mark');
  [...panel.querySelectorAll('p')].filter((text) => text.matches('.fault')).forEach((text, index) => {
    if (!words[index]) return;
    text.style.marginLeft = '0';
    const box = text.getBoundingClientRect();
    const room = panel.clientWidth - box.width - 2 * (box.left - panel.getBoundingClientRect().left);
    const word = words[index].getBoundingClientRect().left - box.left;
    const shift = Math.max(0, Math.min(word - 10, room));
    text.style.marginLeft = `${shift}px`;
    text.style.setProperty('--pointer', `${Math.max(10, Math.min(word - shift + 2, box.width - 20))}px`);
  });
}

/** @param {api.explanation} meaning */
function explanation(meaning) {
  return element('div.explained', {},
    element('p.meaning', {}, meaning.meaning),
    element('dl.facts', {},
      fact('Canonical', meaning.rules.map((rule) => element('code', {}, rule))),
      meaning.cron && fact('Cron', element('code', {}, meaning.cron)),
      meaning.rrule && fact('RRULE', element('code', {}, meaning.rrule)),
      meaning.oncalendar && fact('OnCalendar', element('code', {}, meaning.oncalendar)),
      zoneFact(meaning.zone),
      fact('Next', meaning.next.length > 0 ? momentLinks(meaning.next) : 'Nothing on the calendar'),
      notesFact(meaning.notes)));
}

input.addEventListener('input', () => {
  update(marks);
  view.show();
});
input.addEventListener('scroll', follow);
addEventListener('resize', follow);
input.addEventListener('keydown', (event) => {
  if (event.key !== 'Escape') return;
  input.value = '';
  view.show();
});
