export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => quantile(values, 0.5);
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Half the width of the 95% confidence interval of the mean. */
export function margin(values) {
  const centre = mean(values);
  return 1.96 * Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, ms: performance.now() - start };
}

/** Three significant digits. */
export const figure = (value) => (value === undefined ? "–" : Number(value.toPrecision(3)).toLocaleString("en"));
export const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** As Markdown, ready for the docs. */
export function printTable(title, head, rows) {
  console.log(
    `\n### ${title}\n\n${[head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n")}`,
  );
}
