// The table of projects: what happened in each, and where it stands now.

function drawProjects(period) {
  const projects = grouped(workWithin(period), ({ project }) => project)
    .map((rows) => ({ rows, project: rows[0].project, ...summed(rows) }))
    .sort((one, other) => other.seconds - one.seconds || other.rows.length - one.rows.length);
  byId("runs").hidden = !projects.length;
  byId("runs").tBodies[0].replaceChildren(...projects.map((work) => projectRow(work, period)));
  byId("no-work").hidden = projects.length > 0;
  const where = period.project === null ? "" : ` in ${PROJECTS[period.project].name}`;
  byId("no-work").textContent = `No commits, pulses or agents’ work${where} in this period.`;
}

function projectRow(work, period) {
  const { name, path } = PROJECTS[work.project];
  const href = addressOf({ project: period.project === null ? name : "" });
  const last = work.rows.findLast(({ note }) => note) ?? work.rows.findLast(({ subject }) => subject);
  const agents = [...new Set(work.rows.map(({ agent }) => agent))].filter(Boolean).sort();
  const cell = (...content) => element("td", {}, ...content);
  const count = (name) => cell(work[name].toLocaleString());
  return element(
    "tr",
    {},
    cell(
      element(
        "a",
        { id: `project-${work.project}`, href, title: path ?? "" },
        projectKey(work.project),
        name,
      ),
      element("small", {}, standing(PROJECTS[work.project])),
      last ? element("p", {}, last.note ?? last.subject) : "",
    ),
    count("commits"),
    count("pulses"),
    cell(work.seconds ? asDuration(work.seconds) : "–", element("small", {}, agents.join(", "))),
    count("tool_calls"),
    count("failures"),
    cell(energyBalance(work) ?? "–"),
  );
}

function standing({ branch, uncommitted, isRemoved }) {
  return joined(
    isRemoved && "not in your list",
    branch && `now on ${branch}`,
    uncommitted && countOf(uncommitted, "uncommitted file"),
  );
}

function startProjectFilter() {
  const names = PROJECTS.map(({ name }) => name).sort(
    new Intl.Collator(undefined, { numeric: true }).compare,
  );
  byId("project").append(new Option("All projects", ""), ...names.map((name) => new Option(name, name)));
  byId("project").parentElement.hidden = names.length < 2;
  byId("project").onchange = ({ target }) => go({ project: target.value });
}
