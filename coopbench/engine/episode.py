"""One episode, a reply at a time. The runner, the browser, resume, verify and training loops all drive it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ..contracts.answer_line import split_reasoning
from ..contracts.asking import Ask, Forfeit, Illegal, Unreadable, View, Words
from ..contracts.game import Instance, Outcome
from ..contracts.hooks import Reject
from ..contracts.player import Message, Reply, Request
from ..errors import GameError
from ..format.identity import PlayerIdentity, episode_id
from ..format.journal import Said
from ..format.record import Event, Lookup, Mark, Record, Status, checksum
from ..frozen import seeds_of
from ..text import encodable
from .dealer import Dealer, is_of_panel
from .story import AnyReply, Attempt, Call, Script, move_in_words

MOST_EVENTS = 100_000
CUT_OFF = "Your reply was cut off before it ended."
AGAIN = "Please reply again with only your move."

Replier = Callable[[Request], str | Said | None]
"""Gives a seat's reply, or None if that seat cannot answer at once."""


class Episode:
    """One team on one instance, stepped by the caller and with no I/O of its own.

    Until it is `done`, `submit` a reply to each `pending` request, in any order. Get one from `deal`.
    """

    def __init__(
        self,
        dealer: Dealer,
        index: int,
        team: Sequence[PlayerIdentity],
        instance: Instance | None = None,
        reject: Reject | None = None,
        prompted: bool = True,
        rollout: int = 0,
        learner: str | None = None,
    ) -> None:
        self.id = episode_id(dealer.protocol, index, team, rollout)
        self.index = index
        """The number of its instance."""
        self.rollout = rollout
        """Which try at that instance it is, from 0."""
        self.players = tuple(player.name for player in team)
        self.roles = dealer.protocol.roles
        """By seat, like `players`."""
        self._dealer, self._game, self._team = dealer, dealer.game, tuple(team)
        self._instance = dealer.instance(index) if instance is None else instance
        self._reject = reject
        self._prompted = prompted  # bots read only views, so an episode that nobody keeps can do without prompts
        self._tries = 1 + dealer.settings.retries
        self._conversations: list[list[Message]] = [[] for _ in team]
        self._events: list[Attempt | Lookup] = []
        # Partners' dice belong to the instance, so that tries differ only by what the `learner` does.
        own_try = [(rollout,) if rollout and player.name == learner else () for player in team]
        self._seeds = [seeds_of(dealer.stream, dealer.game.name, index, seat, *own) for seat, own in enumerate(own_try)]
        self._script = Script(dealer.game, self._instance)
        self._briefing = dealer.briefing_for(index, team)
        self._outcome: Outcome | None = None
        self._words: tuple[str, ...] | None = None
        self._pending: dict[int, Request] = {}
        self._turn: dict[int, list[Attempt]] = {}
        """By seat. It joins the events whole, so the order of arrival leaves no trace."""
        self._play = self._game.play(self._instance)
        self._advance(None)

    @property
    def pending(self) -> list[Request]:
        """The requests that wait for a reply. Several mean a simultaneous move."""
        return list(self._pending.values())

    @property
    def done(self) -> bool:
        """Whether the game has ended."""
        return self._outcome is not None

    @property
    def outcome(self) -> Outcome:
        """The ending and the score, once `done`."""
        if self._outcome is None:
            raise ValueError("the episode is not done: submit a reply to each pending request")
        return self._outcome

    def messages(self, seat: int) -> list[Message]:
        """The seat's latest request and any reply to it. In a game with `history`, that is all its conversation."""
        own = [attempt for attempt in self._attempts() if attempt.seat == seat]
        return self._conversations[seat][self._first_message(own[-1]) :] if own else []

    def calls(self, seat: int | None = None) -> list[Call]:
        """Each reply so far, of one seat or of all. A move has its line and its game's marks only once `done`."""
        if self._outcome:
            self._script.annotate(self._outcome)
        own = (attempt for attempt in self._attempts() if attempt.reply is not None and seat in (None, attempt.seat))
        return [attempt.as_call(self._sent(attempt)) for attempt in own]

    def waiting_view(self, seat: int) -> View | None:
        """What the game shows a seat that has no move to make now, if anything."""
        if self._pending and seat not in self._pending:
            for first, *_ in self._turn.values():
                if first.ask.meanwhile:
                    return first.ask.meanwhile(seat)
        return None

    def submit(self, seat: int, reply: AnyReply) -> Status:
        """Give a seat's reply, and get its status. After an illegal one, the seat is pending again or has forfeited."""
        if seat not in self._pending:
            raise ValueError(f"seat {seat} is not pending")
        attempt = self._turn[seat][-1]
        if isinstance(reply, str):
            text, is_cut_off = encodable(reply), False
        elif isinstance(reply, Reply | Said):
            text, is_cut_off = reply.text, reply.cut_off
        else:
            raise TypeError(f"a reply is text or a Reply, and not a {type(reply).__name__}")
        _, said = split_reasoning(text)
        attempt.reply, attempt.text = reply, text
        self._conversations[seat].append(assistant(said))
        if is_cut_off:  # it is never read: "2" may have been on its way to "25"
            self._refuse(attempt, "cut_off", CUT_OFF, "format")
        else:
            self._read(attempt, said)
        if attempt.status == "ok" or attempt.is_forfeit:
            del self._pending[seat]
            if not self._pending:
                self._end_turn()
        return attempt.status

    def record(self) -> Record:
        """The finished episode, as a line of episodes.jsonl holds it."""
        self._script.annotate(self.outcome)
        events = [each.as_move(self._game.history) if isinstance(each, Attempt) else each for each in self._events]
        return make_record(self._dealer, self.index, self._team, self._instance, self.outcome, events, self.rollout)

    def _attempts(self) -> list[Attempt]:
        return [each for each in chain(self._events, *self._turn.values()) if isinstance(each, Attempt)]

    def _sent(self, attempt: Attempt) -> list[Message]:
        return self._conversations[attempt.seat][self._first_message(attempt) : 2 * attempt.number + 1]

    def _first_message(self, attempt: Attempt) -> int:
        """Without history, a seat is sent only this turn's prompt and failed tries. Each move is two messages."""
        return 0 if self._game.history else 2 * (attempt.number - attempt.failed_before)

    def _read(self, attempt: Attempt, said: str) -> None:
        try:
            attempt.move = attempt.ask.parse(said)
            attempt.read = move_in_words(attempt.move, said)
        except Illegal as illegal:
            mark: Mark = "format" if isinstance(illegal, Unreadable) else "rule"
            self._refuse(attempt, "unreadable", encodable(str(illegal)), mark)

    def _refuse(self, attempt: Attempt, status: Status, problem: str, mark: Mark) -> None:
        failed = attempt.failed_before + 1
        attempt.status, attempt.problem, attempt.mark = status, problem, mark
        attempt.is_forfeit = failed == self._tries
        if not attempt.is_forfeit:
            self._turn[attempt.seat].append(self._ask(attempt.ask, f"{problem} {AGAIN}", failed))

    def _note(self, rejected: Collection[str]) -> list[str]:
        words = self._words or ()
        self._words = None
        found = [word for word in words if word in rejected]
        self._events.append(Lookup(words=words, rejected=tuple(found)))
        return found

    def _end_turn(self) -> None:
        turn, self._turn = self._turn, {}
        self._script.turns.append(turn)
        moves, forfeiting = [], []
        for seat, tries in turn.items():
            self._events += tries
            moves.append(tries[-1].move)
            if tries[-1].is_forfeit:
                forfeiting.append(seat)
        self._advance(moves, Forfeit(tuple(forfeiting)) if forfeiting else None)

    def _advance(self, answer: Any, forfeit: Forfeit | None = None) -> None:
        """Give the game its answer, or throw the forfeit into it, and run it up to its next open question."""
        while len(self._events) < MOST_EVENTS:
            try:
                question = self._play.throw(forfeit) if forfeit else self._play.send(answer)
            except StopIteration as end:
                self._outcome = self._checked(end.value)
                return
            except Forfeit:
                self._outcome = Outcome(ending="forfeit", score=0)
                return
            if not isinstance(question, Words):
                self._begin_turn(question)
                return
            self._words = question.words
            if self._reject is None:
                return
            answer, forfeit = self._note(self._reject(question.words)), None
        raise GameError(f"the game did not end within {MOST_EVENTS:,} moves")

    def _begin_turn(self, asks: tuple[Ask[Any], ...]) -> None:
        if not isinstance(asks, tuple) or not asks:
            raise GameError("play must put each question to at least one seat, with `yield from ask(...)`")
        for ask in asks:
            if ask.seat in self._turn or not 0 <= ask.seat < len(self._team):
                raise GameError(f"seat {ask.seat} does not exist, or is asked twice at once")
            prompt = ask.view.prompt() if self._prompted else ""
            if self._briefing and not is_of_panel(self._team[ask.seat]):
                ask = replace(ask, view=ask.view.model_copy(update={"briefing": self._briefing}))
                # It comes first, so that providers' caches keep it.
                if not (self._game.history and self._conversations[ask.seat]):
                    prompt = f"{self._briefing.text}\n\n{prompt}"
            self._turn[ask.seat] = [self._ask(ask, prompt, 0)]

    def _ask(self, ask: Ask[Any], prompt: str, failed: int) -> Attempt:
        seat, game = ask.seat, self._game
        conversation = self._conversations[seat]
        move = len(conversation) // 2
        conversation.append({"role": "user", "content": prompt})
        attempt = Attempt(ask, move, prompt, failed)
        messages = conversation.copy() if game.history else self._sent(attempt)
        seed, role = self._seeds[seat](move), self.roles[seat]
        self._pending[seat] = Request(self.id, seat, role, move, messages, ask.view, ask.parse, seed, game.temperature)
        return attempt

    def _checked(self, outcome: object) -> Outcome:
        if not isinstance(outcome, Outcome) or type(outcome) is not self._game.outcome:
            wanted = self._game.outcome.__name__
            raise GameError(f"play returned a {type(outcome).__name__}, but Game(outcome=...) is {wanted}")
        if not 0 <= outcome.score <= 1:
            raise GameError(f"the score {outcome.score} is outside 0 to 1")
        return outcome


# Only the core needs what follows, and all of an episode's own members are public. So these are functions.


def pending_words(episode: Episode) -> tuple[str, ...] | None:
    """The words that wait for `judge`. There are never any in an episode that was given a `reject`."""
    return episode._words  # noqa: SLF001


def judge(episode: Episode, rejected: Collection[str]) -> None:
    """Say which of the `pending_words` do not exist."""
    episode._advance(episode._note(rejected))  # noqa: SLF001


def script_of(episode: Episode) -> Script:
    return episode._script  # noqa: SLF001


def assistant(said: str) -> Message:
    """A reply, as the seat's later calls are sent it."""
    # Some providers refuse a conversation with an empty message in it.
    return {"role": "assistant", "content": said.strip() or "(no reply)"}


def make_record(
    dealer: Dealer,
    index: int,
    team: Sequence[PlayerIdentity],
    instance: Instance,
    outcome: Outcome,
    events: Sequence[Event],
    rollout: int = 0,
    imported: bool = False,
) -> Record:
    """The record of an episode, with the fields that follow from the others filled in."""
    protocol = dealer.protocol
    return Record(
        id=episode_id(protocol, index, team, rollout),
        game=protocol.game,
        protocol=protocol.id,
        index=index,
        rollout=rollout,
        players=tuple(player.name for player in team),
        ending=outcome.ending,
        score=outcome.score,
        imported=imported,
        checksum=checksum(events),
        terms=protocol.brief,
        team=tuple(team),
        instance=instance.model_dump(mode="json"),
        partner=dealer.drawn_partner(index, team),
        outcome=outcome.model_dump(mode="json"),
        events=tuple(events),
        result=_described(outcome),
    )


def _described(outcome: Outcome) -> str:
    try:
        return encodable(outcome.describe())
    except Exception:  # `check` reports it, and a score is worth more than its words
        return Outcome.describe(outcome)


def step(episode: Episode, answer: Replier, submit: Callable[[int, str | Said], object] | None = None) -> None:
    """Play on until the episode is done, or waits for a look-up or for a reply that `answer` cannot give.

    `submit` stands in for the episode's own, for those who must do more with each reply.
    """
    submit = submit or episode.submit
    has_moved = True
    while has_moved:
        has_moved = False
        for request in episode.pending:
            reply = answer(request)
            if reply is not None:
                submit(request.seat, reply)
                has_moved = True
