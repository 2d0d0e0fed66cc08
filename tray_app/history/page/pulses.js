// The list of pulses: the period's, or those from any time that match the search.

const PULSES_AT_ONCE = 100;

function drawPulses(period, limit = PULSES_AT_ONCE) {
  const terms = byId("search").value.split(/\s+/).filter(Boolean);
  const patterns = terms.map((term) => term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const found = terms.length ? matching(patterns) : within(PULSES, period);
  const highlight = terms.length ? new RegExp(`(${patterns.join("|")})`, "i") : null;
  const days = grouped(found.slice(-limit).reverse(), ({ time }) => dayOf(time));
  byId("found").textContent = foundInWords(found.length, terms.length > 0);
  byId("pulses").replaceChildren(
    ...days.flatMap((pulses) => [
      dayHeading(pulses[0].time),
      ...pulses.map((pulse) => pulseEntry(pulse, highlight)),
    ]),
  );
  byId("more").hidden = found.length <= limit;
  byId("more").onclick = () => drawPulses(period, limit + PULSES_AT_ONCE);
}

function matching(patterns) {
  const tests = patterns.map((pattern) => new RegExp(pattern, "i"));
  return PULSES.filter(({ note, workspace, label }) => {
    const text = `${note} ${workspaceName(workspace)} ${label ?? ""}`;
    return tests.every((test) => test.test(text));
  });
}

function foundInWords(count, searching) {
  const leftOut = DATA.pulsesLeftOut
    ? ` ${countOf(DATA.pulsesLeftOut, "older pulse")} did not fit here; tidelamp log has them all.`
    : "";
  if (!PULSES.length) return "None yet. Choose Log pulse in the lamp’s menu to note what you are doing.";
  return `${countOf(count, "pulse")} ${searching ? "found" : "in this period"}.${leftOut}`;
}

function dayHeading(time) {
  return element("h3", {}, element("a", { href: `#day/${dayOf(time)}` }, asFullDate(time)));
}

function pulseEntry(pulse, highlight) {
  const pieces = highlight ? pulse.note.split(highlight) : [pulse.note];
  const note = pieces.map((piece, index) => (index % 2 ? element("mark", {}, piece) : piece));
  const about = [workspaceName(pulse.workspace), asReading(pulse)].filter(Boolean).join(" · ");
  return element(
    "article",
    {},
    element("time", {}, asClock(pulse.time)),
    pulse.note ? element("p", {}, ...note) : element("p", { className: "bare" }, "No note"),
    element("small", {}, colourKey(workspaceColour(pulse.workspace)), about),
  );
}

function pulseFigures(period) {
  const pulses = within(PULSES, period);
  const workspaces = new Set(pulses.map(({ workspace }) => workspace)).size;
  return [
    [
      "Pulses",
      pulses.length.toLocaleString(),
      pulses.length ? `in ${countOf(workspaces, "workspace")}` : "none in this period",
    ],
  ];
}
