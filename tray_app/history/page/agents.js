// Agents' work: stacked bars by hour or by day, a table by project, and the energy balance.

const COUNTERS = ["generative", "consumptive", "tool_calls", "failures", "commits"];
const LAYERS = [
  { words: "edits and commits", colour: "generative", count: (work) => work.generative },
  { words: "reads and searches", colour: "consumptive", count: (work) => work.consumptive },
  { words: "other calls", colour: "other", count: otherCalls },
  { words: "failed", colour: "failed", count: (work) => work.failures },
];
const MAX_TABLE_ROWS = 8;

function otherCalls(work) {
  return Math.max(0, work.tool_calls + work.commits - work.generative - work.consumptive - work.failures);
}

function summed(rows) {
  return Object.fromEntries(COUNTERS.map((name) => [name, total(rows, name)]));
}

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    groups.has(key) ? groups.get(key).push(row) : groups.set(key, [row]);
  }
  return [...groups.values()];
}

function energyBalance({ generative, consumptive }) {
  return generative + consumptive ? `${Math.round((100 * generative) / (generative + consumptive))}%` : null;
}

/** Each bar has its middle as `time`, its width in `seconds`, its counters, and `when` in words. */
function workBars(period) {
  const hourOf = ({ time }) => time - ((time - period.start) % HOUR);
  const detail = within(ACTIVITY, period);
  if (period.view === "day" && hasAllDetail(period)) {
    return grouped(detail, hourOf).map((rows) => {
      const start = hourOf(rows[0]);
      return { ...summed(rows), time: start + HOUR / 2, seconds: HOUR, when: asMoment(start) };
    });
  }
  return daysWithin(DATA.workDays, period).map((day) => {
    const start = midnight(day.period);
    return { ...day, time: start + 12 * HOUR, seconds: 24 * HOUR, when: asDate(start) };
  });
}

/** Single calls are dropped with age, while each day's totals stay. */
function hasAllDetail(period) {
  return (
    total(within(ACTIVITY, period), "tool_calls") >= total(daysWithin(DATA.workDays, period), "tool_calls")
  );
}

function drawAgents(period) {
  drawRuns(period);
  const bars = workBars(period);
  if (!DATA.workDays.length)
    return drawQuiet("work", "To see your coding agents here, run: tidelamp connect claude-code");
  if (!bars.length) return drawQuiet("work", "No agent worked in this period.");
  const height = (bar) => LAYERS.reduce((sum, layer) => sum + layer.count(bar), 0);
  drawChart("work", {
    period,
    height: 160,
    points: bars,
    describe: (bar) =>
      [
        bar.when,
        countOf(bar.tool_calls, "call"),
        `${bar.failures} failed`,
        countOf(bar.commits, "commit"),
        `energy balance ${energyBalance(bar) ?? "unknown"}`,
      ].join(" · "),
    legend: [...LAYERS.map(({ words, colour }) => [words, ink(colour)]), ["on top: energy balance"]],
    y: { range: [0, Math.max(4, ...bars.map(height)) * 1.18] },
    paint: (canvas, x, y) => bars.forEach((bar) => paintBar(bar, canvas, x, y)),
  });
}

function paintBar(bar, canvas, x, y) {
  const half = Math.min((x(bar.time + bar.seconds) - x(bar.time)) * 0.36, 26 * devicePixelRatio);
  let floor = 0;
  for (const { colour, count } of LAYERS) {
    const [bottom, top] = [y(floor), y((floor += count(bar)))].map(Math.round);
    canvas.fillStyle = ink(colour);
    canvas.fillRect(Math.round(x(bar.time) - half), top, Math.round(2 * half), bottom - top);
  }
  const [balance, room] = [energyBalance(bar), (2 * half) / devicePixelRatio];
  if (!balance || room < 12) return;
  paintLabel(canvas, room < 22 ? parseInt(balance) : balance, x(bar.time), y(floor) - 8 * devicePixelRatio);
}

function drawRuns(period) {
  const groups = hasAllDetail(period) ? grouped(within(ACTIVITY, period), ({ project }) => project) : [];
  const agentsOf = (rows) => [...new Set(rows.map(({ agent }) => agent))].filter(Boolean).sort().join(", ");
  const runs = groups
    .map((rows) => ({ project: rows[0].project, agents: agentsOf(rows), ...summed(rows) }))
    .sort((one, other) => other.tool_calls - one.tool_calls);
  const rest = runs.splice(MAX_TABLE_ROWS);
  if (rest.length) runs.push({ ...summed(rest), project: `${rest.length} more` });
  const rows = runs.map((run) => {
    const counts = [run.tool_calls, run.failures, run.commits].map((count) => count.toLocaleString());
    const cells = [run.project || "–", run.agents || "–", ...counts, energyBalance(run) ?? "–"];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  });
  byId("runs").hidden = !rows.length;
  byId("runs").tBodies[0].replaceChildren(...rows);
}

function agentFigures(period) {
  if (!DATA.workDays.length) return [];
  const work = summed(daysWithin(DATA.workDays, period));
  return [
    [
      "Agents’ tool calls",
      work.tool_calls.toLocaleString(),
      `${work.failures.toLocaleString()} failed · ${countOf(work.commits, "commit")}`,
    ],
    ["Energy balance", energyBalance(work), "edits’ share of edits and reads"],
  ];
}
