// Lays an ECharts chart over each static one, for tooltips and zoom. The static chart stays beneath it, for print.
"use strict";
(() => {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

  // The same textures as in the static charts, by the id of a series.
  const TEXTURES = {
    regression: { dashArrayX: [1, 0], dashArrayY: [1, 3], rotation: -Math.PI / 4 },
    infra: { dashArrayX: [2, 4], dashArrayY: [1, 5] },
    undecided: { dashArrayX: [1, 0], dashArrayY: [1, 5] },
  };

  // An option names colours by their CSS variables, which ECharts cannot blend.
  const withColours = (key, value) =>
    (key === "color" || key === "borderColor" || /^\d+$/.test(key)) && /^var\(--\w+\)$/.test(value)
      ? colour(value.slice(4, -1)) || value
      : value;

  const compact = (count) => (count >= 1e6 ? `${count / 1e6}M` : count >= 1e3 ? `${count / 1e3}k` : count);

  function styled(option, tips) {
    Object.assign(option, { animation: false, textStyle: { fontFamily: getComputedStyle(document.body).fontFamily } });
    Object.assign(option.tooltip, {
      confine: true,
      backgroundColor: colour("--paper"),
      borderColor: colour("--rule"),
      textStyle: { color: colour("--ink"), fontSize: 13 },
      // An element, not a string, so that a name is never read as HTML.
      formatter: (points) =>
        Object.assign(document.createElement("div"), { className: "tip", textContent: tips[[points].flat()[0].dataIndex] }),
    });
    for (const grid of option.grid) grid.outerBoundsMode = "none";
    for (const axis of [...option.xAxis, ...option.yAxis]) {
      axis.axisTick = { show: false };
      if (axis.axisLabel?.formatter === "{value}") axis.axisLabel.formatter = compact;
      if (axis.axisLabel?.inside) axis.axisLabel.padding = [0, 0, 8, 0];
    }
    for (const series of option.series) {
      if (series.markLine) series.markLine.silent = true;
      if (TEXTURES[series.id]) series.itemStyle.decal = { ...TEXTURES[series.id], color: colour("--paper") };
    }
    for (const zoom of option.dataZoom ?? []) {
      Object.assign(zoom, { height: 14, bottom: 6, left: option.grid[0].left, right: 16, showDetail: false, showDataShadow: false, brushSelect: false });
      Object.assign(zoom, { borderColor: colour("--rule"), fillerColor: colour("--panel"), handleStyle: { color: colour("--paper"), borderColor: colour("--muted") } });
    }
    return option;
  }

  function upgrade(data) {
    const live = Object.assign(document.createElement("div"), { className: "live", ariaHidden: "true" });
    const surface = live.appendChild(document.createElement("div"));
    data.parentElement.querySelector(".plot > div").append(live);
    const chart = echarts.init(surface, null, { renderer: "svg" });
    const { links = [] } = JSON.parse(data.textContent);

    function draw() {
      const { option, tips } = JSON.parse(data.textContent, withColours);
      chart.setOption(styled(option, tips), true);
    }
    try {
      draw();
    } catch (error) {
      live.remove();
      throw error;
    }
    chart.on("click", ({ dataIndex }) => links[dataIndex] && location.assign(links[dataIndex]));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
    new ResizeObserver(() => live.clientWidth > 0 && chart.resize()).observe(live);
  }

  if (window.echarts) document.querySelectorAll('.chart > script[type="application/json"]').forEach(upgrade);
})();
