"""The part of a form that gives a tournament's settings: reading it, and filling it in."""

from itertools import takewhile

from turnhall.tournaments.plan import (
    FORMATS,
    GAUNTLET,
    LADDER,
    MAX_STAGES,
    SINGLE_ELIMINATION,
    SWISS,
    Plan,
    Stage,
)
from turnhall.tournaments.settings import Settings, clock_of, default_openings
from turnhall.v1 import tournaments_pb2
from turnhall_services.web.fields import Fields
from turnhall_services.web.pages.forms import time_ms


def tournament_settings(form: Fields, game: str, *, repeats_pairings: bool = False) -> Settings:
    """The hall checks them. A field that the form hides is not read."""
    prefixes, is_open = stage_prefixes(form), form.flag("open_entry")
    stages = tuple(_stage(form, each, is_last=each == prefixes[-1]) for each in prefixes)
    plan = Plan(stages, form.number("seats", 2))
    openings = default_openings(game, repeats_pairings=repeats_pairings or plan.is_ladder)
    return Settings(
        name=form.text("name"),
        description=form.multiline("description"),
        plan=plan,
        clock=clock_of(
            form.number("move_time_ms", least=1),
            form.number("bank_ms"),
            form.number("increment_ms"),
        ),
        start_time_ms=form.number("start_time_ms"),
        memory_mb=form.number("memory_mb"),
        openings=form.number("openings", openings),
        pace_ms=form.number("pace_ms"),
        games_per_hour=form.number("games_per_hour") if plan.is_ladder else 0,
        open_entry=is_open,
        entries_per_author=form.number("entries_per_author") if is_open else 0,
        deadline_ms=time_ms(form, "deadline"),
        starts_ms=time_ms(form, "starts"),
        allow_remote=not form.flag("no_remote"),
        rated=not form.flag("unrated"),
        entrants_only=form.flag("entrants_only"),
    )


def stage_prefixes(form: Fields) -> list[str]:
    """How the names of each stage's fields begin. The first stage's have no prefix."""
    later = (f"stages.{index}." for index in range(1, MAX_STAGES))
    return ["", *takewhile(lambda prefix: f"{prefix}format" in form.values, later)]


def _stage(form: Fields, prefix: str, *, is_last: bool) -> Stage:
    chosen = form.choice(f"{prefix}format", FORMATS)
    # The first stage's own pace has another name than the tournament's.
    pace = f"{prefix or 'stages.0.'}pace_ms"
    has_own_pace = form.text(pace) and (prefix or not is_last)
    return Stage(
        chosen,
        games=form.number(f"{prefix}games", 2, 1),
        rounds=form.number(f"{prefix}rounds") if chosen == SWISS else 0,
        third_place=chosen == SINGLE_ELIMINATION and form.flag(f"{prefix}third_place"),
        groups=1 if chosen == LADDER else form.number(f"{prefix}groups", 1, 1),
        advance=0 if is_last else form.number(f"{prefix}advance"),
        pace_ms=form.number(pace) if has_own_pace else None,
        same_deals=chosen == GAUNTLET and form.flag(f"{prefix}same_deals"),
        hold=form.flag(f"{prefix}hold"),
    )


def settings_values(settings: tournaments_pb2.TournamentSettings) -> dict[str, str]:
    """Its schedule, clock and limits, as the form's fields hold them."""
    counts = {key: getattr(settings, key) for key in ("start_time_ms", "memory_mb", "pace_ms")}
    counts |= {field.name: value for field, value in settings.clock.ListFields()}
    values: dict[str, object] = {key: count for key, count in counts.items() if count}
    values |= {key: getattr(settings, key) for key in ("description", "seats", "openings")}
    if settings.unrated:
        values["unrated"] = True
    for index, stage in enumerate(settings.stages):
        for field, value in stage.ListFields():
            has_prefix = len(settings.stages) > 1 if field.name == "pace_ms" else index > 0
            values[f"stages.{index}." * has_prefix + field.name] = value
    return {key: "true" if value is True else str(value) for key, value in values.items()}
