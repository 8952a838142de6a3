// One row of the bake report.

import { h } from "../dom.js";

export const renderProblem = (problem, showLocation = true) =>
  h(
    "div.problem",
    { class: problem.severity },
    h(
      "p.row",
      h("span.pill", { class: problem.severity === "error" ? "bad" : "warn" }, problem.code),
      showLocation &&
        problem.file &&
        h("code", [problem.file, problem.line].filter(Boolean).join(":")),
    ),
    h("p", problem.cause),
    h("p.muted", problem.remedy),
  );
