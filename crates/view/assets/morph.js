// Brings a page up to date in place, so that focus, selection and scroll positions survive.

/**
 * Makes `old` equal to `fresh`, whose nodes it may take.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old instanceof Element && fresh instanceof Element) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh);
  } else {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a section is open is the reader's choice.
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/**
 * Children pair up by id, and else by tag in order.
 * @param {Element} old
 * @param {Element} fresh
 */
function morphChildren(old, fresh) {
  const key = (/** @type {Node} */ node) => `${node.nodeName}#${"id" in node ? node.id : ""}`;
  const spare = Map.groupBy(old.childNodes, key);
  const wanted = [...fresh.childNodes].map((child) => {
    const match = spare.get(key(child))?.shift();
    if (match) morph(match, child);
    return match ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = old.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else old.insertBefore(child, next);
  }
}
