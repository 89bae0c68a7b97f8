// The job's events, newest first, and what its program has written.

const EVENTS_AT_ONCE = 15;
const EVENT_LOOKS = {
  FAILURE: "DOWN",
  MASTER: "DOWN",
  WARNING: "SLOW",
  RESCALE: "SLOW",
  RESTORE: "SLOW",
  THREADS: "SLOW",
};
const OUTPUT_SHOWN = 50_000;
let eventsShown = EVENTS_AT_ONCE;

function drawEvents(events) {
  const hidden = byId("routine").checked ? ["OUTPUT"] : ["OUTPUT", "CHECKPOINT", "EPOCH"];
  const listed = events.filter((event) => !hidden.includes(event.type)).reverse();
  fill(byId("events"), listed.slice(0, eventsShown).map(eventRow));
  say(
    "more-events",
    listed.length > eventsShown
      ? `Show more of the other ${whole(listed.length - eventsShown)}`
      : "",
  );

  const output = events.filter((event) => event.type === "OUTPUT").map((event) => event.message);
  const box = byId("output");
  const following = box.scrollTop + box.clientHeight >= box.scrollHeight - 4;
  byId("output-section").hidden = !output.length;
  say("output", output.join("\n").slice(-OUTPUT_SHOWN));
  if (following) box.scrollTop = box.scrollHeight;
}

function eventRow({ time, type, message }) {
  const [first, ...rest] = message.split("\n");
  return element(
    "li",
    { className: type },
    element("time", { title: moment(time), dateTime: new Date(time).toISOString() }, clock(time)),
    element("i", { className: EVENT_LOOKS[type] ?? "WAITING" }),
    element(
      "span",
      {},
      first,
      " ",
      rest.length > 0 && button(`more-${time}`, "more", () => showText(moment(time), message)),
    ),
  );
}
