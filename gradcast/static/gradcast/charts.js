// Draws the charts that gradcast/charts.py describes. Everything is painted, so no text is markup.
const COLOURS = ["#1f6fcf", "#d9482f", "#12907f", "#7b5cc7", "#e08a1e", "#34457f", "#5a9a36", "#a0609e"];
// For a figure beside what it is compared with, where red would read as bad.
const QUIET = ["#1f6fcf", "#a9b8c9", "#34457f"];
const asPercent = (value) => `${Math.round(value * 1000) / 10}%`;
const asNumber = (value) => (Math.abs(value) >= 100 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(3))));
// In a tooltip, ECharts would read {a|b} as "b" in the style "a". Wide braces mean nothing to it.
const asText = (name) => String(name).replaceAll("{", "｛").replaceAll("}", "｝");

function colourOf(className) {
  const probe = document.body.appendChild(Object.assign(document.createElement("i"), { className }));
  const colour = getComputedStyle(probe).getPropertyValue("--colour");
  probe.remove();
  return colour;
}

function axis(name, isShare, more) {
  const share = isShare ? { min: 0, axisLabel: { formatter: asPercent } } : { scale: true };
  return { type: "value", name, nameLocation: "middle", nameGap: 28, ...share, ...more };
}

const isSeen = (each) => each.data.some((point) => point !== null);

function drawnSeries({ series, categories, marks, colours }) {
  const isStacked = marks.includes("stacked");
  const total = (position) => series.reduce((sum, [, data]) => sum + data[position], 0);
  return series.map(([name, data], index) => ({
    name: asText(name),
    id: String(index),
    data: isStacked ? data.map((count, position) => count / total(position)) : data,
    type: categories.length && !marks.includes("lines") ? "bar" : "line",
    color: colours[index] ? colourOf(colours[index]) : (marks.includes("quiet") ? QUIET : COLOURS)[index % COLOURS.length],
    showSymbol: data.length <= 16,
    stack: isStacked ? "all" : undefined,
    barGap: 0,
    barMaxWidth: 26,
  })).filter(isSeen);
}

function optionFor(chart) {
  const { series, x, y, categories, marks } = chart;
  const has = (mark) => marks.includes(mark);
  const isShare = has("y") || has("stacked");
  const format = isShare ? asPercent : asNumber;
  const diagonal = { type: "line", data: [[0, 0], [1, 1]], silent: true, showSymbol: false, color: "#8793a1", lineStyle: { type: "dashed", width: 1 }, tooltip: { show: false } };
  const shared = {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    legend: { type: series.length > 6 ? "scroll" : "plain", bottom: 0, itemWidth: 14 },
    tooltip: { trigger: "axis", renderMode: "richText", confine: true, valueFormatter: (value) => (value == null ? "–" : format(value)) },
    series: has("diagonal") ? [...drawnSeries(chart), diagonal] : drawnSeries(chart),
  };
  if (liesDown(chart)) {
    return {
      ...shared,
      legend: { ...shared.legend, type: "scroll", show: series.length > 1 },
      grid: { left: 8, right: 24, top: 4, bottom: series.length > 1 ? 54 : 26 },
      xAxis: axis("", isShare, { scale: false, splitNumber: 4, ...(has("stacked") && { max: 1 }) }),
      yAxis: { type: "category", data: categories.map(asText), inverse: true, axisLabel: { interval: 0, width: 170, overflow: "truncate" } },
    };
  }
  return {
    ...shared,
    grid: { left: 56, right: 20, top: 16, bottom: has("lines") ? 60 : 92 },
    xAxis: categories.length
      ? { type: "category", data: categories.map(asText), axisLabel: { interval: categories.length > 8 ? "auto" : 0, width: 84, overflow: "break" } }
      : axis(x, has("x"), { min: 0, ...(has("x") && { max: 1 }) }),
    yAxis: axis(y, has("y"), { nameGap: 42, ...(has("log") && { type: "log" }), ...(has("x") && { max: 1 }) }),
  };
}

function liesDown({ marks }) {
  return marks.includes("rows") || marks.includes("stacked");
}

function heightOf({ series, categories, marks }) {
  const bars = marks.includes("stacked") ? 1 : series.length;
  return categories.length * (16 + 9 * bars) + (series.length > 1 ? 64 : 36);
}

for (const holder of document.querySelectorAll("[data-chart]")) {
  const described = JSON.parse(holder.nextElementSibling.textContent);
  if (liesDown(described)) holder.style.height = `${heightOf(described)}px`;
  const chart = echarts.init(holder, null, { renderer: "svg" });
  chart.setOption(optionFor(described));
  chart.on("click", ({ seriesId, dataIndex }) => {
    const address = described.links[seriesId]?.[dataIndex];
    if (address) location.assign(address);
  });
  new ResizeObserver(() => chart.resize()).observe(holder);
}
