"""The plots that compare cohorts. A cohort has one colour in all of them."""

from collections.abc import Sequence
from functools import partial

from django.utils.safestring import SafeString
from matplotlib.ticker import MaxNLocator, PercentFormatter

from games.admin import plots
from games.services.reports.comparing import Profile
from scoring.judging.moves import Json

# Okabe and Ito's again.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999", "#f0e442")
# Of one cohort, behind its mean.
SESSIONS_SHOWN = 40


def all_of(profiles: Sequence[Profile]) -> Json:
    verdicts = [verdict for verdict in plots.COLOURS if any(each.verdicts[verdict] for each in profiles)]
    shares = {each.cohort.slug: each.verdicts for each in profiles if each.verdicts}
    costs = {each.cohort.slug: float(each.cost_a_proof) for each in profiles if each.cost_a_proof is not None}
    times = {each.cohort.slug: each.seconds_a_proof / 60 for each in profiles if each.seconds_a_proof is not None}
    played = any(each.players for each in profiles)
    colours = {each.cohort.slug: colour for each, colour in zip(profiles, COLOURS, strict=False)}
    return {
        "sessions": played and _sessions(profiles),
        "first_proofs": any(each.first_proofs for each in profiles) and _first_proofs(profiles),
        "verdicts": {
            "plot": shares and plots.shares(shares, verdicts),
            "columns": verdicts,
            "rows": [(slug, [each[verdict] for verdict in verdicts]) for slug, each in shares.items()],
        },
        "beyond": played and _beyond(profiles),
        "costs": costs and _bars(costs, colours, "pay for each proof", "{:.2f}"),
        "times": times and _bars(times, colours, "minutes on task for each proof", "{:.1f}"),
    }


def _label(profile: Profile) -> str:
    # Matplotlib leaves a label that starts with an underscore out of the legend.
    return plots.short(profile.cohort.slug.lstrip("_"))


def _in_minutes(curve: Sequence[tuple[float, float]]) -> tuple[list[float], list[float]]:
    return [at / 60 for at, _ in curve], [points for _, points in curve]


def _sessions(profiles: Sequence[Profile]) -> SafeString:
    with plots.drawing(3) as axes:
        for profile, colour in zip(profiles, COLOURS, strict=False):
            step = partial(axes.step, where="post", color=colour)
            for curve in profile.sessions[:SESSIONS_SHOWN]:
                step(*_in_minutes(curve), alpha=0.25, linewidth=0.8)
            step(*_in_minutes(profile.mean_session), linewidth=2.4, label=_label(profile))
        axes.set(xlabel="minutes since the session began", ylabel="points", xlim=(0, None), ylim=(0, None))
        return plots.as_svg(axes)


def _first_proofs(profiles: Sequence[Profile]) -> SafeString:
    end = 1.05 * max(60, *(seconds for each in profiles for seconds in each.first_proofs)) / 60
    with plots.drawing(3) as axes:
        for profile, colour in zip(profiles, COLOURS, strict=False):
            minutes = [0, *(seconds / 60 for seconds in profile.first_proofs), end]
            shares = [proved / (profile.players or 1) for proved in range(len(minutes) - 1)]
            axes.step(minutes, [*shares, shares[-1]], where="post", color=colour, linewidth=2, label=_label(profile))
        axes.set(xlabel="minutes on task", ylabel="players with a proof", xlim=(0, end), ylim=(0, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return plots.as_svg(axes)


def _beyond(profiles: Sequence[Profile]) -> SafeString:
    with plots.drawing(0.9 + 0.55 * len(profiles)) as axes:
        for row, (profile, colour) in enumerate(zip(profiles, COLOURS, strict=False)):
            points = sorted(beyond for _, _, beyond in profile.beyond)
            # Spread over the row's height, so that players with equal points all show.
            heights = [row - 0.3 + 0.6 * (place + 0.5) / len(points) for place in range(len(points))]
            axes.scatter(points, heights, s=22, color=colour, alpha=0.7, linewidths=0, clip_on=False)
        axes.set_yticks(range(len(profiles)), [f"{_label(each)} ({each.players})" for each in profiles])
        most = max(1, *(beyond for each in profiles for _, _, beyond in each.beyond))
        axes.set(xlabel="beyond points", xlim=(-0.03 * most, 1.05 * most), ylim=(len(profiles) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        return plots.as_svg(axes)


def _bars(values: dict[str, float], colours: dict[str, str], unit: str, form: str) -> SafeString:
    with plots.drawing(0.7 + 0.3 * len(values)) as axes:
        bars = axes.barh(range(len(values)), list(values.values()), color=[colours[slug] for slug in values])
        axes.bar_label(bars, fmt=form, padding=3)
        axes.set_yticks(range(len(values)), map(plots.short, values))
        axes.set(xlabel=unit, xlim=(0, 1.15 * (max(values.values()) or 1)))
        axes.invert_yaxis()
        return plots.as_svg(axes)
