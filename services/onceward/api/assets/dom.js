// Building elements. Text goes in as text nodes, never as markup.

/** Flattens nested lists of children, and leaves out what a failed condition gave. */
export const present = (children) =>
  children.flat(Infinity).filter((child) => child || child === 0);

export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  element.append(...present(children));
  // After the children, since a select's value needs its options.
  const given = Object.entries(properties).filter(([, value]) => value != null);
  return Object.assign(element, Object.fromEntries(given));
}

/** A docstring's paragraphs, with its `code` set as such. */
export function prose(text = "") {
  const spans = (line) => line.split("`").map((part, i) => (i % 2 ? h("code", {}, part) : part));
  return text
    .split("\n\n")
    .filter(Boolean)
    .map((line) => h("p", {}, spans(line)));
}
