// Lays an ECharts chart over each static one, for tooltips and zoom. The static chart stays beneath it, for print.
"use strict";
(() => {
  const FEWEST_POINTS = 2;

  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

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

  function styled(option, tipOf) {
    Object.assign(option, { animation: false, textStyle: { fontFamily: getComputedStyle(document.body).fontFamily } });
    Object.assign(option.tooltip, {
      confine: true,
      backgroundColor: colour("--paper"),
      borderColor: colour("--rule"),
      textStyle: { color: colour("--ink"), fontSize: 13 },
      // An element, not a string, so that a name is never read as HTML.
      formatter: (points) => element("div", { className: "tip", textContent: tipOf([points].flat()[0].dataIndex) }),
    });
    for (const grid of option.grid) grid.outerBoundsMode = "none";
    for (const axis of [...option.xAxis, ...option.yAxis]) {
      axis.axisTick = { show: false };
      // ECharts drops the first and the last label if it thinks that they touch their neighbours.
      if (option.visualMap) Object.assign(axis.axisLabel, { showMinLabel: true, showMaxLabel: true });
      // go-echarts writes this as text, which ECharts would append to a position.
      if (axis.axisLabel?.lineHeight) axis.axisLabel.lineHeight = Number(axis.axisLabel.lineHeight);
      if (axis.axisLabel?.formatter === "{value}") axis.axisLabel.formatter = compact;
      if (axis.axisLabel?.inside && !option.visualMap) axis.axisLabel.padding = [0, 0, 8, 0];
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

  // The point that an arrow key leads to. A heatmap's points are its cells, column by column.
  function neighbour({ series, visualMap }, count, at, key) {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -count, End: count }[key];
    if (!visualMap || !/Left|Right/.test(key)) return Math.min(count - 1, Math.max(0, at + step));
    const cells = series[0].data.map(({ value: [column, row] }, i) => ({ i, column, row }));
    const further = cells.filter(({ column, row }) => row === cells[at].row && step * (column - cells[at].column) > 0);
    return further.at(step > 0 ? 0 : -1)?.i ?? at;
  }

  // Shows so many points around one, or as many as before.
  function zoomTo(chart, count, at, factor) {
    const [{ startValue, endValue }] = chart.getOption().dataZoom;
    const width = Math.min(count - 1, Math.max(FEWEST_POINTS - 1, Math.round(factor * (endValue - startValue))));
    const from = factor === 1 ? Math.min(at, Math.max(startValue, at - width)) : at - Math.floor(width / 2);
    const start = Math.max(0, Math.min(from, count - 1 - width));
    chart.dispatchAction({ type: "dataZoom", startValue: start, endValue: start + width });
  }

  // A tip is asked for by its place, since a period without runs has no point.
  function showTip(chart, { series, xAxis, visualMap }, at) {
    const point = visualMap ? series[0].data[at].value : xAxis[0].type === "category" ? [at, 0] : [0, at];
    const [x, y] = chart.convertToPixel({ gridIndex: 0 }, point.slice(0, 2));
    chart.dispatchAction({ type: "showTip", x: x + 1, y: y - 1 });
    const plot = chart.getDom().closest(".plot");
    plot.scrollLeft = x - plot.clientWidth / 2;
  }

  function addKeys(plot, chart, { option, tips, links = [] }) {
    const zooms = Boolean(option.dataZoom);
    const hint = `Arrow keys move${zooms ? ", + and − zoom" : ""}${links.some(Boolean) ? ", Enter opens" : ""}.`;
    const spoken = element("span", { className: "spoken", role: "status" });
    plot.after(element("small", { className: "keys", textContent: hint }), spoken);
    // A screen reader hands the arrow keys to an application only.
    Object.assign(plot, { role: "application", ariaRoleDescription: "chart", ariaDescription: hint });
    let at;
    function hide() {
      chart.dispatchAction({ type: "hideTip" });
      chart.dispatchAction({ type: "updateAxisPointer", currTrigger: "leave" });
      at = undefined;
    }

    plot.addEventListener("blur", hide);
    plot.addEventListener("keydown", (event) => {
      const factor = zooms && { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Escape") hide();
      if (event.key === "Enter" && links[at]) location.assign(links[at]);
      if (!factor && !/^(Arrow|Home$|End$)/.test(event.key)) return;
      event.preventDefault();
      // A chart over time starts at its newest period.
      if (at === undefined) at = plot.closest(".rate, .stack") && event.key !== "Home" ? tips.length - 1 : 0;
      else if (!factor) at = neighbour(option, tips.length, at, event.key);
      if (zooms) zoomTo(chart, tips.length, at, factor || 1);
      showTip(chart, option, at);
      spoken.textContent = tips[at];
    });
  }

  function upgrade(data) {
    const plot = data.parentElement.querySelector(".plot");
    const live = element("div", { className: "live", ariaHidden: "true" });
    const surface = live.appendChild(element("div"));
    plot.firstElementChild.append(live);
    const chart = echarts.init(surface, null, { renderer: "svg" });
    const { tips, links = [] } = JSON.parse(data.textContent);

    // A finger cannot hover, so its first tap shows the tip, and only a second on the same point leaves the page.
    let byTouch = false;
    let tapped;
    const tipOf = (i) => tips[i] + (byTouch && tapped === i && links[i] ? "\nTap again to open." : "");
    const draw = () => chart.setOption(styled(JSON.parse(data.textContent, withColours).option, tipOf), true);
    try {
      draw();
    } catch (error) {
      live.remove();
      throw error;
    }
    live.addEventListener("pointerdown", ({ pointerType }) => (byTouch = pointerType !== "mouse"), { capture: true });
    chart.getZr().on("click", ({ target }) => target || (tapped = undefined));
    chart.on("click", ({ dataIndex, event }) => {
      if (links[dataIndex] && (!byTouch || tapped === dataIndex)) return location.assign(links[dataIndex]);
      tapped = dataIndex;
      chart.dispatchAction({ type: "hideTip" });
      chart.dispatchAction({ type: "showTip", x: event.offsetX, y: event.offsetY });
    });
    addKeys(plot, chart, JSON.parse(data.textContent));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
    new ResizeObserver(() => live.clientWidth > 0 && chart.resize()).observe(live);
  }

  if (window.echarts) document.querySelectorAll('.chart > script[type="application/json"]').forEach(upgrade);
})();
