"""All that each page is sent: a visitor's, a participant's, and the researcher's, whose rows are exported too."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from statistics import fmean
from typing import Any

from ...contracts.screens import Screen
from ...format.study import Worker
from . import pay
from .games import instructions
from .roll import ACTIVE, OUTAGE, Person, Roll
from .study import IDLE, Study

Page = dict[str, Any]
_ENDED_EARLY = "The study has ended early for you, through no fault of yours. It counts as finished."
_ENDINGS = {
    "finished": "You have finished.",
    pay.WAITED: f"You were kept waiting for too long. {_ENDED_EARLY}",
    pay.BROKEN: f"Several of your games were broken off. {_ENDED_EARLY}",
    pay.NO_PARTNER: f"We have no partner left for you. {_ENDED_EARLY}",
    OUTAGE: f"Our server was down while you were taking part. {_ENDED_EARLY}",
}

COLUMNS = (
    "participant", "worker", "submission", "consent", "joined", "ended", "minutes", "status", "reason", "games",
    "abandoned", "score", "earned_code",
)  # fmt: skip


def about(study: Study) -> Page:
    design = study.design
    return {
        "game": design.dealer.game.name,
        "summary": design.dealer.game.summary,
        "instructions": instructions(design.dealer),
        "episodes": design.episodes,
        "practice": design.practice,
        "consent": design.consent,
        "patience": design.patience,
        "others_wait": design.people > 1 or design.hide_partner,
        "has_code": bool(design.completion_code or design.completion_url),
        "open": study.is_admitting,
    }


def state(study: Study, person: Person) -> Page:
    """A participant's page. Of the game, it has only their own seat's view."""
    design, participant = study.design, study.participants[person.name]
    page: Page = {"version": participant.version, "name": person.name.removeprefix("human/")}
    page |= {"episode": person.finished + (person.phase == "playing"), "episodes": person.episodes}
    page |= {"page": page_name(study, person), "may_stop": bool(person.owed), **clock(study, person)}
    match person.phase:
        case "practice" if participant.result:
            more = {"practice": True, "practises_on": bool(participant.practises_on)}
            return page | _result(study, person, "That was a practice game.") | more
        case "practice":
            return page | _seat(study, person, list(design.roles.values())[-participant.episode]) | {"practice": True}
        case "playing":
            return page | _seat(study, person, person.seated[-1].players.index(person.name)) | _company(study, person)
        case "result":
            return page | _result(study, person, person.closed[-1].verdict)
        case "lobby":
            needed = 1 if design.hide_partner else design.people
            return page | {"phase": "lobby", "waiting": min(len(study.lobby()), needed), "needed": needed}
    # What they have earned is theirs at once, even where a game still waits for them.
    page |= {"code": design.completion_code, "url": design.completion_url} if pay.has_earned(person) else {}
    if person.phase == "done":
        return page | {"phase": "done", "why": _ENDINGS.get(person.reason, _ENDED_EARLY)}
    return page | {"phase": "absent", "why": _why_absent(study, person), "may_return": study.may_return(person)}


def clock(study: Study, person: Person) -> Page:
    """How long they have for what is due, and how long they have waited."""
    attendance, deadline = study.attendance, study.attendance.deadline(person)
    wait = {"waited": attendance.waited(person), "longest": attendance.longest_wait(person)}
    return {"deadline": deadline and deadline._asdict(), **wait}


def _why_absent(study: Study, person: Person) -> str:
    if person.phase == "dismissed":
        return "Your time for a move ran out after a warning, so the study has ended for you."
    cause = "You did nothing for a while" if person.reason == IDLE else "Your page was closed, asleep or offline"
    if person.came_from == "result":
        game = f" Your last game has ended. {person.closed[-1].verdict}"
    elif person.came_from != "playing":
        game = ""
    elif person.seated[-1].episode in study.roll.closed:
        game = " Your move was due, and the game could not wait, so it is over and does not count."
    else:
        game = " Your game is saved."
    if study.may_return(person):
        return f"{cause}, so the study was paused for you.{game}"
    return (
        f"{cause}, and your place has gone to someone else.{game} If another becomes free, this page will let you go "
        "on. Otherwise, please return your submission."
    )


def page_name(study: Study, person: Person) -> str:
    """Differs between any two pages on which a person can press a button to go on."""
    participant = study.participants[person.name]
    practice = f"-{-participant.episode}-{participant.result is None}" if person.phase == "practice" else ""
    return f"{person.phase}-{len(person.seated)}{practice}"


def overview(study: Study) -> Page:
    rows = list(participant_rows(study.roll, study.private.workers, study.scores))
    budget = study.runner.budget
    return {
        "game": study.design.dealer.game.name,
        "places": study.design.participants,
        "open": study.is_admitting,
        "counts": Counter(row["status"] for row in rows),
        "finished": len(study.scores),
        "abandoned": len(study.roll.closed.keys() - study.scores.keys()) + len(study.roll.waiting_games()),
        "spent": budget.billed,
        "presumed": budget.presumed,
        "max_cost": budget.limit,
        "models": study.providers.rows(),
        "participants": [row | {"present": study.participants[row["participant"]].is_present} for row in rows],
    }


def _seat(study: Study, person: Person, seat: int) -> Page:
    participant = study.participants[person.name]
    screen = participant.view.screen() if participant.view else None
    if screen and participant.request and participant.sent and participant.view is participant.request.view:
        screen = screen.model_copy(update={"title": "Your move is sent", "text": ""})  # which still asked for it
    return {
        "phase": "playing",
        "role": study.design.dealer.protocol.roles[seat],
        "turn": participant.turn,
        "has_moved": bool(participant.sent or (participant.request and participant.request.move)),
        "sent": participant.sent,
        "screen": screen and _drawn(screen),
        "messages": participant.request.messages[: 1 if screen else None] if participant.request else [],
    }


def _company(study: Study, person: Person) -> Page:
    """Who the others are, and who is awaited. With hidden partners, neither tells people from programs."""
    players, roles = person.seated[-1].players, study.design.dealer.protocol.roles
    others = [name for name in players if name != person.name]
    awaited = "the other players"
    if len(others) == 1:
        awaited = "your partner" if len(set(roles)) == 1 else f"the {roles[players.index(others[0])]}"
    if study.design.hide_partner:
        return {"company": None, "awaited": awaited}
    if len(others) > 1 and study.awaited(person):
        awaited = f"{study.awaited(person)} of the other players"
    kinds = Counter(_KINDS[study.tables.player_kind(name)] for name in others)
    company = " and ".join(one if count == 1 else f"{count} {many}" for (one, many), count in kinds.items())
    return {"company": company, "awaited": awaited}


_KINDS = {
    "human": ("another person", "other people"),
    "model": ("an AI model", "AI models"),
    "bot": ("a computer program", "computer programs"),
}


def _result(study: Study, person: Person, verdict: str) -> Page:
    screen, score = study.participants[person.name].result or (None, None)
    return {"phase": "result", "verdict": verdict, "screen": screen and _drawn(screen), "score": score}


def _drawn(screen: Screen) -> Page:
    return screen.model_dump() | {"groups": [group.model_dump() for group in screen.layout()]}


def participant_rows(
    roll: Roll, workers: Mapping[str, Worker], scores: Mapping[str, float], seconds_down: float | None = None
) -> Iterator[dict[str, Any]]:
    """In the order of joining. `scores` are those of the episodes that count, by id.

    `seconds_down` is for how long there has been no server, which would have written down what that earns.
    """
    waiting = roll.waiting_games()
    for person in roll.people.values():
        worker, joined = workers.get(person.name), person.joined.time
        ended = None if person.phase in ACTIVE else person.since
        own = [scores[seated.episode] for seated in person.seated if seated.episode in scores]
        is_known = person.episodes is not None or person.phase not in ACTIVE
        outage = _owed_for_an_outage(person, seconds_down, roll.patience)
        given_up = [closed.episode for closed in person.closed if closed.episode not in scores]
        given_up += [seated.episode for seated in person.seated if seated.episode in waiting]
        yield {
            "participant": person.name,
            "worker": worker and worker.worker,
            "submission": worker and worker.submission,
            "consent": person.joined.consented,
            "joined": _moment(joined),
            "ended": _moment(ended),
            "minutes": round((ended - joined).total_seconds() / 60, 1) if joined and ended else None,
            "status": person.phase,
            "reason": person.reason if person.phase == "done" else person.owed or outage or person.reason,
            "games": len(own),
            "abandoned": len(given_up),
            "score": fmean(own) if own else None,
            "earned_code": (pay.has_earned(person) or bool(outage)) if is_known else None,
        }


def _owed_for_an_outage(person: Person, seconds_down: float | None, patience: float | None) -> str | None:
    """Formats 1 and 2 stored no patience to judge one by, and keep the pay that they had."""
    if seconds_down is None or patience is None or pay.has_earned(person):
        return None
    return pay.for_an_outage(person, seconds_down, patience)


def _moment(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None
