// Pausing every job for a while, and the notice of the pauses that hold.

import {announce, command, onSubmit, orderButton} from './commands.js';
import {momentTitle} from './dates.js';
import {byId, dialogById, element, inputById, onClick, update} from './dom.js';
import {today} from './state.js';
import {counted} from './widgets.js';

const dialog = dialogById('pause-all');
const length = inputById('pause-length');

/** @param {number} paused How many jobs are. @param {string | null} firstResume */
export function showPauses(paused, firstResume) {
  const end = firstResume && `${paused === 1 ? ' until' : '; the first to resume does so'} ` +
    momentTitle(firstResume, today());
  update(byId('pauses'), paused > 0 && [
    element('span', {}, `${counted(paused, 'job')} paused`, end),
    orderButton('button', 'resume-all', '', '', 'Resume all'),
  ]);
}

byId('open-pause-all').addEventListener('click', () => dialog.showModal());
onClick(dialog, 'length', (text) => (length.value = text));

onSubmit(byId('pause-all-form'), async () => {
  const receipts = await command('pause', {all: true, for: length.value.trim() || '0'});
  dialog.close();
  announce(`Paused ${counted(receipts.length, 'job')} for ${length.value.trim()}`);
});
