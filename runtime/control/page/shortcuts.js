// Ways to a part of the page that pass over all between.

import {byId, onClick, reveal} from './dom.js';

onClick(document.body, 'skip', (id) => reveal(byId(id), 'start'));

addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  byId('job-filter').focus();
});
