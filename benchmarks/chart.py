"""The headline comparisons as an SVG of bars, each panel on its own scale."""

from html import escape

from benchmarks.report import number
from benchmarks.results import Results
from benchmarks.scenarios import US
from benchmarks.targets import VERIFY

PANELS = (
    ("New leads a second, 256 connections", "creates", "new lead", "rate"),
    ("Replays a second, 256 connections", "replays", "replay", "rate"),
    ("A lone write's median, in ms (lower is better)", "latency", "1 connection", "p50_ms"),
    ("Rows imported a second", "imports", "import", "rate"),
    ("Events verified, or read and folded, a second", "verify", VERIFY, "rate"),
)
WIDTH, LEFT, LONGEST, LINE = 760, 220, 460, 24


def svg(results: Results) -> str:
    shapes, y = [], 8
    for title, scenario, what, figure in PANELS:
        rows = results[scenario].rows if scenario in results else []
        bars = {
            row.who: value for row in rows if row.what == what and (value := row.median(figure))
        }
        if not bars:
            continue
        y += LINE
        shapes.append(f'<text x="16" y="{y}" font-weight="600">{escape(title)}</text>')
        for who, value in bars.items():
            y += LINE
            length = round(value / max(bars.values()) * LONGEST)
            colour = "#2563eb" if who == US else "#a8b1bd"
            shapes += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{escape(who)}</text>',
                f'<rect x="{LEFT}" y="{y - 14}" width="{length}" height="18" fill="{colour}"/>',
                f'<text x="{LEFT + length + 8}" y="{y}">{number(value)}</text>',
            ]
        y += LINE // 2
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 8}" '
            f'viewBox="0 0 {WIDTH} {y + 8}" font-family="sans-serif" font-size="14">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
