// Coherence as separate snapshots, never joined or averaged, with each pulse as a ring.

const LABELS = ["dormant", "stirring", "coherent", "resonant"];
const WORKSPACE_COLOURS = 5;
const WORKSPACES = [
  ...new Set([...Object.keys(DATA.workspaceNames), ...SNAPSHOTS.map(({ workspace }) => workspace)]),
];

function workspaceColour(path) {
  return `var(--${workspaceInk(path)})`;
}

function workspaceInk(path) {
  return `space-${Math.max(WORKSPACES.indexOf(path), 0) % WORKSPACE_COLOURS}`;
}

function drawCoherence(period) {
  const pulses = within(PULSES, period).filter(({ strength }) => strength !== null);
  const points = [...within(SNAPSHOTS, period), ...pulses].sort((one, other) => one.time - other.time);
  if (!points.length) return drawQuiet("coherence", "No workspace was read in this period.");
  const paths = WORKSPACES.filter((path) => points.some(({ workspace }) => workspace === path));
  const isPulse = (point) => "note" in point;
  const line = (path, wanted) =>
    points.map((point) => (point.workspace === path && isPulse(point) === wanted ? point.strength : null));
  const size = { day: 4, week: 3, month: 2 }[period.view];
  const rings = (colour) => ({
    paths: () => null,
    points: { show: true, size: size + 5, width: 1.5, stroke: colour, fill: ink("card") },
  });
  drawChart("coherence", {
    period,
    height: 160,
    points,
    describe: (point) =>
      [
        asMoment(point.time),
        workspaceName(point.workspace),
        asReading(point),
        isPulse(point) && (point.note || "pulse"),
      ]
        .filter(Boolean)
        .join(" · "),
    legend: [...paths.map((path) => [workspaceName(path), workspaceColour(path)]), ["rings: pulses"]],
    lines: [
      ...paths.map((path) => ({ values: line(path, false), ...dots(ink(workspaceInk(path)), size) })),
      ...paths.map((path) => ({ values: line(path, true), ...rings(ink(workspaceInk(path))) })),
    ],
    y: { range: [0, 1], splits: [0, ...DATA.thresholds, 1], bands: LABELS },
  });
}
