"""Small charts as inline SVG, for the report."""

import math
from collections.abc import Callable, Mapping, Sequence

from .drawing import escape
from .statistics import Interval

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 460, 250, 56, 18, 12, 42
BAR = 220
COLOURS = ("#1d5fa8", "#c2570c", "#1a6b3c", "#7c3aad")
STYLE = (
    ".plot{max-width:100%;height:auto}.plot text{font-size:12px;fill:#4b5563;text-anchor:middle}"
    ".plot .y{text-anchor:end}.plot .grid{stroke:#e3e7ec}.plot polyline{fill:none;stroke-width:2}"
    ".bar{display:block}.bar rect{fill:#a9c8ea}.bar .track{fill:#eef1f5}.bar path{stroke:#1c2430;fill:none}"
)
Points = Sequence[tuple[float, float]]


def bar(share: float, interval: Interval | None = None) -> str:
    """A share from 0 to 1, with a whisker for its interval."""
    whisker = ""
    if interval:
        low, high = (f"{1 + BAR * end:.0f}" for end in interval)
        whisker = f'<path d="M{low} 3v8M{low} 7H{high}M{high} 3v8"/>'
    return (
        f'<svg class="bar" width="{BAR + 2}" height="14" aria-hidden="true">'
        f'<rect class="track" x="1" width="{BAR}" height="14"/><rect x="1" width="{BAR * share:.0f}" height="14"/>'
        f"{whisker}</svg>"
    )


def line_plot(series: Mapping[str, Points], across: str, shares: bool, shares_across: bool = False) -> str:
    """A figure with a line for each series. `shares` says that the values are shares, and shown in percent."""
    points = [point for each in series.values() for point in each]
    xs = _ticks([0, 1] if shares_across else [x for x, _ in points], 0 if shares_across else 1)
    ys = _ticks([y for _, y in points], 0.01 if shares else 0, 1 if shares else math.inf)
    x_of, y_of = _scale(xs, LEFT, WIDTH - RIGHT), _scale(ys, HEIGHT - BOTTOM, TOP)
    shapes = [f'<text x="{(LEFT + WIDTH - RIGHT) // 2}" y="{HEIGHT - 5}">{escape(across)}</text>']
    for y in ys:
        shapes.append(f'<path class="grid" d="M{LEFT} {y_of(y)}H{WIDTH - RIGHT}"/>')
        shapes.append(f'<text class="y" x="{LEFT - 8}" y="{y_of(y)}" dy="4">{_tick(y, shares)}</text>')
    shapes += [f'<text x="{x_of(x)}" y="{HEIGHT - BOTTOM + 18}">{_tick(x, shares_across)}</text>' for x in xs]
    legend = []
    for number, (name, line) in enumerate(series.items()):
        colour, places = COLOURS[number % len(COLOURS)], [(x_of(x), y_of(y)) for x, y in line]
        shapes.append(f'<polyline stroke="{colour}" points="{" ".join(f"{x},{y}" for x, y in places)}"/>')
        if len(places) <= 30:
            shapes += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in places]
        legend.append(f'<span style="color:{colour}">● {escape(name)}</span>')
    return (
        f'<figure><figcaption>{" ".join(legend)}</figcaption><svg class="plot" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(", ".join(series))} by {escape(across)}">'
        f"{''.join(shapes)}</svg></figure>"
    )


def _ticks(values: Sequence[float], least_step: float, ceiling: float = math.inf) -> list[float]:
    """Two or more round numbers that enclose the values."""
    low, high = min(values), max(values)
    rough = max((high - low) / 6, least_step) or abs(high) / 6 or 1
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    if first == last:
        first, last = (first - 1, last) if high >= ceiling else (first, last + 1)
    return [number * step for number in range(first, last + 1)]


def _scale(ticks: Sequence[float], start: int, end: int) -> Callable[[float], float]:
    return lambda value: round(start + (end - start) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)


def _tick(value: float, is_share: bool) -> str:
    return f"{value:.0%}" if is_share else f"{value:.4g}"
