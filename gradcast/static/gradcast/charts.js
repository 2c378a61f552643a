// Draws the charts that mining/charts.py describes. Everything is painted, so no text is markup.
const COLOURS = ["#1f6fcf", "#d9482f", "#12907f", "#7b5cc7", "#e08a1e", "#34457f", "#5a9a36", "#a0609e"];
const asPercent = (value) => `${Math.round(value * 1000) / 10}%`;
const asNumber = (value) => String(Number(value.toPrecision(3)));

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

function optionFor({ series, x, y, categories, marks, colours }) {
  const has = (mark) => marks.includes(mark);
  const isBars = categories.length > 0;
  const drawn = series.map(([name, data], index) => ({
    name,
    data,
    type: isBars ? "bar" : "line",
    color: colours[index] ? colourOf(colours[index]) : COLOURS[index % COLOURS.length],
    showSymbol: data.length <= 12,
    barGap: 0,
  })).filter((each) => each.data.length);
  const diagonal = { type: "line", data: [[0, 0], [1, 1]], silent: true, showSymbol: false, color: "#8793a1", lineStyle: { type: "dashed", width: 1 }, tooltip: { show: false } };
  const format = has("y") ? asPercent : asNumber;
  return {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    grid: { left: 56, right: 20, top: 16, bottom: 92 },
    legend: { type: series.length > 6 ? "scroll" : "plain", bottom: 0, itemWidth: 14 },
    tooltip: { trigger: "axis", renderMode: "richText", confine: true, valueFormatter: (value) => (value == null ? "–" : format(value)) },
    xAxis: isBars
      ? { type: "category", data: categories, axisLabel: { interval: categories.length > 8 ? "auto" : 0, width: 84, overflow: "break" } }
      : axis(x, has("x"), { min: 0, ...(has("x") && { max: 1 }) }),
    yAxis: axis(y, has("y"), { nameGap: 42, ...(has("log") && { type: "log" }), ...(has("x") && { max: 1 }) }),
    series: has("diagonal") ? [...drawn, diagonal] : drawn,
  };
}

for (const holder of document.querySelectorAll("[data-chart]")) {
  const chart = echarts.init(holder, null, { renderer: "svg" });
  chart.setOption(optionFor(JSON.parse(holder.nextElementSibling.textContent)));
  new ResizeObserver(() => chart.resize()).observe(holder);
}
