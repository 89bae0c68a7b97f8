// The table of tasks. A large job gets a map of all, and a table that begins with those in trouble.

const TASKS_AT_ONCE = 25;
let tasksShown = TASKS_AT_ONCE;

function drawTasks(job, events, logs) {
  const { status, tasks: details, past } = job.overview;
  const dumps = Map.groupBy(
    events.filter((event) => event.type === "THREADS"),
    (event) => event.task,
  );
  const tasks = status.tasks.map((task) => {
    const spans = past.timelines[task.name] ?? [];
    const doing = spans.at(-1)?.doing ?? "WAITING";
    const { speed, silentSeconds } = details[task.name];
    const slow = doing === "RUNNING" && (speed < 1 || (silentSeconds > 0 && !job.summary));
    return {
      ...task,
      ...details[task.name],
      spans,
      look: task.state === "FAILED" ? "DOWN" : slow ? "SLOW" : doing,
      dumps: dumps.get(task.name),
    };
  });
  const crowded = tasks.length > TASKS_AT_ONCE;
  byId("crowd").hidden = !crowded;
  if (crowded) {
    fill(
      byId("map"),
      tasks.map((task) => element("i", { className: task.look, title: task.name })),
    );
    const trouble = (task) =>
      ({ DOWN: 4, GONE: 3, SLOW: 2 })[task.look] ?? Math.min(1, task.restarts);
    tasks.sort((a, b) => trouble(b) - trouble(a));
  }
  const wanted = byId("filter").value.trim();
  const found = tasks.filter((task) => task.name.includes(wanted) || task.host?.includes(wanted));
  const hasGpus = tasks.some((task) => task.devices.length);
  byId("gpus-heading").hidden = !hasGpus;
  fill(
    byId("tasks"),
    found.slice(0, tasksShown).map((task) => taskRow(task, job, hasGpus, logs)),
  );
  say(
    "more-tasks",
    found.length > tasksShown ? `Show more of the other ${whole(found.length - tasksShown)}` : "",
  );
}

function taskRow(task, job, hasGpus, logs) {
  const cell = (...children) => element("td", {}, ...children);
  const number = (text) => element("td", { className: "number" }, text);
  const pill = (look, text) => element("span", { className: `pill ${look}` }, text);
  const dumps = task.dumps?.map((dump) => `${moment(dump.time)}\n${dump.message}`).reverse();
  const nodeLogs = job.logUrls[task.name];
  return element(
    "tr",
    {},
    cell(
      element("span", {}, task.name),
      task.ranks.length > 0 && element("span", { className: "quiet" }, ranksInWords(task.ranks)),
      task.look === "SLOW" &&
        pill(
          "SLOW",
          task.silentSeconds
            ? `silent for ${duration(task.silentSeconds)}`
            : `straggler, ${whole(100 * task.speed)}%`,
        ),
      // A task that only ended with its job, or waits with it, is not marked.
      (task.state === "FAILED" ||
        (!job.summary && ![job.overview.status.state, "RUNNING"].includes(task.state))) &&
        pill(task.state, task.state.toLowerCase()),
    ),
    cell(timeline(task.spans, job.overview)),
    element("td", { title: task.container ?? "" }, task.host ?? "–"),
    hasGpus && element("td", { title: task.gpus.join("\n") }, gpusInWords(task.devices)),
    number(`${task.residentBytes ? size(task.residentBytes) : "–"} of ${size(task.memoryBytes)}`),
    number(task.rowsPerSecond ? compact(task.rowsPerSecond) : "–"),
    number(whole(task.restarts)),
    cell(
      logs.has(task) && button(`log-${task.name}`, "log", () => logs.show(task.name)),
      nodeLogs &&
        element("a", { id: `node-${task.name}`, href: nodeLogs, rel: "noreferrer" }, "on node"),
      dumps &&
        button(`dumps-${task.name}`, count(dumps.length, "thread dump"), () =>
          showText(`Threads of ${task.name}`, dumps.join("\n\n")),
        ),
    ),
  );
}

const ranksInWords = (ranks) =>
  ranks.length > 1 ? `ranks ${ranks[0]} to ${ranks.at(-1)}` : `rank ${ranks[0]}`;

function gpusInWords(devices) {
  if (!devices.length) return "–";
  const total = (field) => devices.reduce((sum, device) => sum + device[field], 0);
  const used = devices.every((device) => device.usedBytes != null)
    ? `${size(total("usedBytes"))} of `
    : "";
  return `${devices.length} × ${devices[0].name}, ${used}${size(total("memoryBytes"))}`;
}

function timeline(spans, { past, time }) {
  const percent = (millis) => `${((100 * millis) / Math.max(1, time - past.began)).toFixed(1)}%`;
  const bars = spans.map(({ from, doing }, at) => {
    const next = spans[at + 1];
    const title = `${doing.toLowerCase()} from ${clock(from)}${next ? `, for ${duration((next.from - from) / 1e3)}` : ""}`;
    const bar = element("i", { className: doing, title });
    Object.assign(bar.style, {
      left: percent(from - past.began),
      width: percent((next?.from ?? time) - from),
    });
    return bar;
  });
  return element("div", { className: "timeline" }, ...bars);
}
