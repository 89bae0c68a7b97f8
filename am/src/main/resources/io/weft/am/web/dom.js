// Elements and words. Text reaches the page only as text nodes and attributes, never as markup.
// Page.java joins these files into one script, in which this comes first and news.js last.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null && child !== false));
  return made;
}

/** `id` tells it from the page's other controls, so that it can get the focus back. */
const button = (id, text, onclick) => element("button", { id, onclick }, text);

/** Leaves what is unchanged alone, so that a selection in it outlives a refresh. */
function fill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  const old = [...parent.children];
  children.forEach((child, at) => {
    if (!old[at]) parent.append(child);
    else if (!old[at].isEqualNode(child)) old[at].replaceWith(child);
  });
  for (const child of old.slice(children.length)) child.remove();
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function say(id, text) {
  byId(id).hidden = !text;
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function define(id, pairs) {
  const entry = ([term, value]) =>
    element("div", {}, element("dt", {}, term), element("dd", {}, value));
  fill(byId(id), pairs.map(entry));
}

function showText(title, text) {
  byId("dialog-title").textContent = title;
  byId("dialog-text").textContent = text;
  if (byId("dialog").open) return;
  // The control that opened it may have been drawn again meanwhile.
  const opener = document.activeElement.id;
  byId("dialog").onclose = () => byId(opener)?.focus({ preventScroll: true });
  byId("dialog").showModal();
}

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const whole = formatter({ maximumFractionDigits: 0 });
const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
const digits = formatter({ maximumSignificantDigits: 4 });
const count = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const clock = (millis) => new Date(millis).toLocaleTimeString("en-GB");
const moment = (millis) =>
  new Date(millis).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });

function measure(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return size >= 1e5 ? compact(value) : digits(value);
}

function size(bytes) {
  return bytes < 2 ** 30 ? `${whole(bytes / 2 ** 20)} MB` : `${+(bytes / 2 ** 30).toFixed(1)} GB`;
}

function duration(seconds) {
  if (seconds < 90) return `${seconds < 10 ? +seconds.toFixed(1) : whole(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90
    ? `${minutes} min`
    : `${whole(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}
