"""Playing a record's replies through the rules again."""

from collections.abc import Sequence
from operator import attrgetter

from ..format.journal import said_in
from ..format.record import GAMES_WORDS, Event, Record
from ..plan.dealer import Dealer
from ..plan.partners import bot_in
from ..play.bots import bot_reply
from ..play.episode import Episode, judge, pending_words


def mismatch(dealer: Dealer, record: Record, words: bool = False) -> str | None:
    """The first way in which a record differs from its replay, if it does; with `words`, in those about it too."""
    instance = dealer.instance_of(record)
    if instance.model_dump(mode="json") != record.instance:
        return "its instance is not the one that the seed deals"
    episode = Episode(dealer, record.index, record.team, instance)
    fault = replay(episode, record.events)
    if fault:
        return fault
    if not episode.done:
        return "its replies do not finish the game"
    replayed = episode.record()
    if record.partner != replayed.partner:
        return "its partner is not the one that the seed draws"
    for name in "ending", "score":
        if getattr(record, name) != getattr(replayed, name):
            return f"its {name} is {getattr(record, name)}, but its replies give {getattr(replayed, name)}"
    if record.outcome != replayed.outcome:
        return "its replies do not give the recorded outcome"
    if not are_alike(record.events, replayed.events):
        return "its replies do not give the recorded events"
    if words and _words(record) != _words(replayed):
        return "its result, or the reading or mark of a move, is not in the game's words"
    return None


def changed_bot(dealer: Dealer, record: Record) -> str | None:
    """The first bot that would not make its recorded move now, in a record that replays."""
    episode = Episode(dealer, record.index, record.team, dealer.instance_of(record), prompted=False)
    for event in record.events:
        if event.kind == "move" and record.team[event.seat].kind == "bot":
            (request,) = (each for each in episode.pending if each.seat == event.seat)
            if bot_reply(bot_in(dealer, record.index, record.team, event.seat), request) != event.reply:
                return record.players[event.seat]
        replay_event(episode, event)
    return None


def _words(record: Record) -> tuple[str | None, list[object]]:
    """The letters of a reading are sorted, since a move may hold a set, whose order changes with the process."""
    told = (move for move in record.moves if move.turn or move.read or move.problem or move.line or move.mark)
    others = attrgetter(*(name for name in GAMES_WORDS if name != "read"))
    return record.result, [(sorted(move.read or ""), others(move)) for move in told]


def are_alike(events: Sequence[Event], others: Sequence[Event]) -> bool:
    """Whether two series are the same but for the game's words about them, which older formats lack."""
    return events == others or list(map(_wordless, events)) == list(map(_wordless, others))


def _wordless(event: Event) -> Event:
    return event.model_copy(update=dict.fromkeys(GAMES_WORDS)) if event.kind == "move" else event


def replay(episode: Episode, events: Sequence[Event]) -> str | None:
    """Give an episode these answers. Returns how one of them fails to fit, if it does."""
    for number, event in enumerate(events, 1):
        fault = _unasked(episode, event)
        if fault:
            return f"event {number} {fault}"
        replay_event(episode, event)
    return None


def replay_event(episode: Episode, event: Event) -> None:
    """Give an episode the answer that an event recorded."""
    if event.kind == "lookup":
        judge(episode, event.rejected)
    else:
        episode.submit(event.seat, said_in(event))


def _unasked(episode: Episode, event: Event) -> str | None:
    """How an event fails to answer what the episode is waiting for, if it does."""
    if event.kind == "lookup":
        return None if pending_words(episode) == event.words else "is not the look-up that the rules make"
    for request in episode.pending:
        if request.seat == event.seat:
            return None if request.messages[-1]["content"] == event.prompt else "has another prompt than the rules give"
    return "is a reply that the rules did not ask for"


def retold(dealer: Dealer, record: Record) -> Episode | None:
    """The finished episode that a record's replies give, if it ends as the record does.

    It compares no prompts and looks up no words, so it serves for an imported record too.
    """
    rejected = {word for event in record.events if event.kind == "lookup" for word in event.rejected}
    try:
        episode = Episode(dealer, record.index, record.team, dealer.instance_of(record), lambda _: rejected, False)
        for move in record.moves:
            episode.submit(move.seat, said_in(move))
        return episode if episode.outcome.model_dump(mode="json") == record.outcome else None
    except Exception:  # `verify` is the place to learn why
        return None


def with_words(record: Record, episode: Episode) -> Record:
    """The record with what the game made of each reply in `episode`, which is the same one played again."""
    replayed = episode.record()
    words = (move.model_dump(include=set(GAMES_WORDS)) for move in replayed.moves)
    events = tuple(event.model_copy(update=next(words)) if event.kind == "move" else event for event in record.events)
    return record.model_copy(update={"events": events, "result": replayed.result})
