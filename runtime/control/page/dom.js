// Builds elements and brings the page up to date with them. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

const SVG = 'http://www.w3.org/2000/svg';
const SVG_TAGS = ['svg', 'use', 'rect', 'line', 'text', 'title'];

/**
 * @param {string} spec A tag with its classes: `span.badge.ok`.
 * @param {Attributes} attributes Those that are false or absent are left out.
 * @param {...(Child | Child[])} children
 */
export function element(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split('.');
  const made = SVG_TAGS.includes(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
  if (classes.length > 0) made.setAttribute('class', classes.join(' '));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) made.setAttribute(name, '');
    else if (value || value === 0) made.setAttribute(name, String(value));
  }
  made.append(...nodes(children));
  return made;
}

/** @param {string} name A symbol of index.html. */
export function icon(name) {
  return element('svg.icon', {'aria-hidden': 'true'}, element('use', {href: `#icon-${name}`}));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function dialogById(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/**
 * Gives `parent` these children, keeping the nodes that it can, and so the focus, the selection and scroll positions.
 * Among siblings, a `data-key` says which element stands for the same thing as before.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function update(parent, ...children) {
  const focused = document.activeElement;
  reconcile(parent, nodes(children));
  // Moving an element takes its focus away.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({preventScroll: true});
}

/**
 * Calls `handle` with the value of `data-NAME` for each click on an element in `parent` that has one.
 * @param {Element} parent
 * @param {string} name
 * @param {(value: string, target: Element) => void} handle
 */
export function onClick(parent, name, handle) {
  parent.addEventListener('click', (event) => {
    const target = event.target instanceof Element && event.target.closest(`[data-${name}]`);
    if (!target || target.getAttribute('aria-disabled') === 'true') return;
    handle(target.getAttribute(`data-${name}`) || '', target);
  });
}

/** @param {Element | null} target Is given the focus, and scrolled into view. @param {ScrollLogicalPosition} block */
export function reveal(target, block = 'nearest') {
  if (!(target instanceof HTMLElement)) return;
  target.focus({preventScroll: true});
  target.scrollIntoView({block});
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  return children.flat().flatMap((child) => {
    if (!child) return [];
    return [typeof child === 'string' ? document.createTextNode(child) : child];
  });
}

/** @param {Node} node */
function identity(node) {
  return `${node.nodeName} ${(node instanceof Element && node.getAttribute('data-key')) || ''}`;
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function reconcile(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const alike = spare.get(identity(node)) || [];
    alike.push(node);
    spare.set(identity(node), alike);
  }
  const kept = wanted.map((node) => {
    const old = (spare.get(identity(node)) || []).pop();
    if (old) imitate(old, node);
    return old || node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Node} old
 * @param {Node} model
 */
function imitate(old, model) {
  if (old instanceof Element && model instanceof Element) {
    for (const name of old.getAttributeNames()) {
      if (!model.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const {name, value} of model.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    reconcile(old, [...model.childNodes]);
  } else if (old.textContent !== model.textContent) {
    const [before, after] = [old.textContent || '', model.textContent || ''];
    // Output that grows keeps what is selected in it.
    if (old instanceof Text && after.startsWith(before)) old.appendData(after.slice(before.length));
    else old.textContent = after;
  }
}
