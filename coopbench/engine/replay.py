"""Playing stored replies through the rules again: to go on with an episode, to verify it, or to tell its story."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from ..api_keys import safe_message
from ..contracts.player import Request
from ..errors import UsageError
from ..format.identity import Protocol
from ..format.journal import JournalStep, Said, said_in
from ..format.record import GAMES_WORDS, Event, Record
from ..registry import Registry
from .bots import bot_reply
from .dealer import Dealer
from .episode import Episode, judge, pending_words

NOT_STORED = "Its moves are shown as they were written, since its format did not store how they were read."


class OutOfStep(Exception):
    """The stored answer with that `number`, from 0, is not to a question that the game asks."""

    def __init__(self, number: int, how: str) -> None:
        super().__init__(f"event {number + 1} {how}")
        self.number = number


def replay(episode: Episode, answers: Iterable[Event | JournalStep], exact: bool = True) -> list[tuple[Request, Said]]:
    """Give an episode a record's events or a journal's steps, and return each reply with its request.

    Raises `OutOfStep` for one that does not fit; if `exact`, also for a move that had another prompt.
    """
    moves = []
    for number, answer in enumerate(answers):
        if answer.kind == "lookup":
            words = pending_words(episode)
            if words is None or words != getattr(answer, "words", words):
                raise OutOfStep(number, "is not the look-up that the rules make")
            judge(episode, answer.rejected)
            continue
        request = next((each for each in episode.pending if each.seat == answer.seat), None)
        if request is None or (answer.kind == "reply" and answer.move != request.move):
            raise OutOfStep(number, "is a reply that the rules did not ask for")
        if exact and answer.kind == "move" and answer.prompt != request.messages[-1]["content"]:
            raise OutOfStep(number, "has another prompt than the rules give")
        said = said_in(answer) if answer.kind == "move" else answer.reply
        moves.append((request, said))
        episode.submit(answer.seat, said)
    return moves


def mismatch(dealer: Dealer, record: Record, bots: bool = False) -> str | None:
    """The first way in which a record differs from its replay, if it does; with `bots`, in their moves too.

    Only what is frozen counts. The game's words about the moves and the result may have changed since.
    """
    try:
        return _mismatch(dealer, record, bots)
    except OutOfStep as fault:
        return str(fault)
    except Exception as error:
        return safe_message(f"its replay raised {type(error).__name__}: {error}")


def _mismatch(dealer: Dealer, record: Record, bots: bool) -> str | None:
    instance = dealer.instance_of(record)
    if instance.model_dump(mode="json") != record.instance:
        return "its instance is not the one that the seed deals"
    episode = Episode(dealer, record.index, record.team, instance)
    moves = replay(episode, record.events)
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
    for request, said in moves:
        if bots and record.team[request.seat].kind == "bot":
            bot = dealer.bot_in(record.index, record.team, request.seat)
            if said.cut_off or bot_reply(bot, request) != said.text:
                return f"{record.players[request.seat]} now makes another move"
    return None


def are_alike(events: Sequence[Event], others: Sequence[Event]) -> bool:
    """Whether two series are the same but for the game's words about them."""
    return events == others or list(map(_wordless, events)) == list(map(_wordless, others))


def _wordless(event: Event) -> Event:
    return event.model_copy(update=dict.fromkeys(GAMES_WORDS)) if event.kind == "move" else event


def retold(dealer: Dealer, record: Record) -> Episode | None:
    """The finished episode that a record's replies give, if it ends as the record does.

    It compares no prompts and looks up no words, so it serves for an imported record too.
    """
    rejected = {word for event in record.events if event.kind == "lookup" for word in event.rejected}
    try:
        episode = Episode(dealer, record.index, record.team, dealer.instance_of(record), lambda _: rejected, False)
        replay(episode, record.moves, exact=False)
        return episode if episode.outcome.model_dump(mode="json") == record.outcome else None
    except Exception:  # `verify` is the place to learn why
        return None


def with_words(record: Record, episode: Episode) -> Record:
    """The record with what the game made of each reply in `episode`, which is the same one played again."""
    replayed = episode.record()
    words = (move.model_dump(include=set(GAMES_WORDS)) for move in replayed.moves)
    events = tuple(event.model_copy(update=next(words)) if event.kind == "move" else event for event in record.events)
    return record.model_copy(update={"events": events, "result": replayed.result})


class Retelling:
    """Tells the records of some protocols in the words of the installed games, which are free to change them."""

    def __init__(self, protocols: Mapping[str, Protocol], registry: Registry) -> None:
        self._protocols, self._registry = protocols, registry
        self._dealers: dict[str, Dealer | None] = {}

    def dealer(self, protocol: str) -> Dealer | None:
        """None if that version of the game is not installed."""
        if protocol not in self._dealers:
            self._dealers[protocol] = None
            with suppress(UsageError, KeyError):
                self._dealers[protocol] = Dealer.stored(self._protocols[protocol], self._registry)
        return self._dealers[protocol]

    def episode(self, record: Record) -> Episode | None:
        """None without the game too."""
        dealer = self.dealer(record.protocol)
        return retold(dealer, record) if dealer else None

    def read(self, record: Record) -> Record:
        """With today's words about its moves and its result; or else with those that it has stored."""
        episode = self.episode(record)
        if episode:
            return with_words(record, episode)
        return record if record.result is not None else record.model_copy(update={"result": NOT_STORED})
