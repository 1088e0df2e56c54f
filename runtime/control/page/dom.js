// Builds elements and brings the page up to date with them. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @param {string} spec A tag with its classes: `span.badge.ok`.
 * @param {Attributes} attributes Those that are false or absent are left out.
 * @param {...(Child | Child[])} children
 */
export function element(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split('.');
  const made = document.createElement(tag);
  if (classes.length > 0) made.className = classes.join(' ');
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) made.setAttribute(name, '');
    else if (value || value === 0) made.setAttribute(name, String(value));
  }
  made.append(...nodes(children));
  return made;
}

/** @param {string} name A symbol of index.html. */
export function icon(name) {
  const namespace = 'http://www.w3.org/2000/svg';
  const made = document.createElementNS(namespace, 'svg');
  made.setAttribute('class', 'icon');
  made.setAttribute('aria-hidden', 'true');
  made.appendChild(document.createElementNS(namespace, 'use')).setAttribute('href', `#icon-${name}`);
  return made;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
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
 * @param {(value: string) => void} handle
 */
export function onClick(parent, name, handle) {
  parent.addEventListener('click', (event) => {
    const target = event.target instanceof Element && event.target.closest(`[data-${name}]`);
    if (target && target.getAttribute('aria-disabled') !== 'true') handle(target.getAttribute(`data-${name}`) || '');
  });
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
  for (const node of parent.childNodes) spare.set(identity(node), [...(spare.get(identity(node)) || []), node]);
  const kept = wanted.map((node) => {
    const old = (spare.get(identity(node)) || []).shift();
    if (old) imitate(old, node);
    return old || node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  kept.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] || null);
  });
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
    old.textContent = model.textContent;
  }
}
