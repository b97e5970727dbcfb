"""What the commands that explain styles found, as text for a person."""

from playprint.cli.page import MOST_ROWS, Page, figure, percent
from playprint.insights.results import Clustering, Detection, Explanation, Segmentation
from playprint.report.findings import findings
from playprint.support.errors import listing
from playprint.support.results import Result


def show(page: Page, result: Result) -> None:
    for number, finding in enumerate(findings(result)):
        page.line(finding, "" if number else "bold")
    match result:
        case Explanation():
            for number, habit in enumerate(result.habits, 1):
                places = listing(f"episode {one.episode} step {one.step}" for one in habit.examples)
                page.line(f"{number}. {habit.text}")
                page.line(
                    (
                        f"   On {habit.steps:,} and {habit.other_steps:,} steps; p = {figure(habit.p_value)}. "
                        f"See {places}."
                    ),
                    "dim",
                )
        case Segmentation():
            _segmentation(page, result)
        case Clustering() if result.types:
            rows = (
                [one.name, one.typical, f"{one.stability:.2f}", listing(one.players)] for one in result.types
            )
            page.table(["Type", "Typical", "Stability", "Players"], rows, range(2, 3))
        case Detection():
            _detection(page, result)
    page.notes(getattr(result, "notes", []))


def _segmentation(page: Page, result: Segmentation) -> None:
    rows = [[one.player, one.episode, f"{one.start}-{one.end}", one.style] for one in result.segments]
    page.table(["Player", "Episode", "Steps", "Style"], rows[:MOST_ROWS], range(2, 3))
    if len(rows) > MOST_ROWS:
        page.line(f"...and {len(rows) - MOST_ROWS:,} more; --json lists them all.")
    mixes = [
        [name, listing(f"{style} {percent(share)}" for style, share in mix.items())]
        for name, mix in result.mix.items()
    ]
    page.table(["Player", "Mix"], mixes[:MOST_ROWS], range(0))


def _detection(page: Page, result: Detection) -> None:
    shown, rows = list(result.suspects.items())[:MOST_ROWS], []
    for name, one in shown:
        own = one.human_likeness
        likeness = (
            "-"
            if own.ratio is None or own.interval is None
            else "{:.2f} ({:.2f}-{:.2f})".format(own.ratio, *own.interval)
        )
        rows.append(
            [
                name,
                f"{one.score:.2f}",
                f"{one.rank} of {one.people + 1}",
                figure(one.p_value),
                likeness,
                figure(own.random),
                percent(own.overlap),
            ]
        )
    page.table(["Suspect", "Score", "Rank", "p", "Likeness", "Random", "In common"], rows, range(1, 7))
    page.line(
        "Likeness: the distance to people over people's own, so that 1 is human. Random play is for scale."
    )
    for name, one in shown:
        for reason in one.reasons * (one.rank == 1 or len(shown) == 1):
            page.line(f"{name}: {reason}")
