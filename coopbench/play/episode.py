"""One episode, a reply at a time. The runner, the browser, resume, verify and training loops all drive it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from ..contracts.asking import Ask, Forfeit, Illegal, Step, Unreadable, View, Words
from ..contracts.game import Instance, Outcome
from ..contracts.player import Message, Reply, Request
from ..contracts.sources import Reject
from ..errors import GameError
from ..format.identity import PlayerIdentity, episode_id
from ..format.journal import Said
from ..format.record import Event, Lookup, Mark, Move, Record, Status, checksum
from ..frozen import seed_of
from ..plan.briefings import briefing_for
from ..plan.dealer import Dealer
from ..plan.partners import drawn_partner, is_of_panel
from ..readers.reasoning import split_reasoning
from ..text import encodable
from .story import Attempt, Script

MOST_EVENTS = 100_000
CUT_OFF = "Your reply was cut off before it ended."
AGAIN = "Please reply again with only your move."

_REPLIES = (str, Reply, Said)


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
    ) -> None:
        self.id = episode_id(dealer.protocol, index, team)
        self.index = index
        """The number of its instance."""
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
        self._script = Script(dealer.game, self._instance)
        self._briefing = briefing_for(dealer, index, team)
        self._outcome: Outcome | None = None
        self._words: tuple[str, ...] | None = None
        self._pending: dict[int, Request] = {}
        self._prompts: dict[int, str] = {}
        """Apart from the messages, which a caller may edit."""
        # The current turn, by seat. It joins the events whole, so the order of arrival leaves no trace.
        self._asks: dict[int, Ask[Any]] = {}
        self._attempts: dict[int, list[Attempt]] = {}
        self._moves: dict[int, Any] = {}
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
        """All that a seat was told and has said."""
        return list(self._conversations[seat])

    def waiting_view(self, seat: int) -> View | None:
        """What the game shows a seat that has no move to make now, if anything."""
        if self._pending and seat not in self._pending:
            for ask in self._asks.values():
                if ask.meanwhile:
                    return ask.meanwhile(seat)
        return None

    def submit(self, seat: int, reply: str | Reply | Said) -> Status:
        """Give a seat's reply, and get its status. After an illegal one, the seat is pending again or has forfeited."""
        if seat not in self._pending:
            raise ValueError(f"seat {seat} is not pending")
        if not isinstance(reply, _REPLIES):
            raise TypeError(f"a reply is text or a Reply, and not a {type(reply).__name__}")
        request, prompt = self._pending.pop(seat), self._prompts[seat]
        if isinstance(reply, str):
            reasoning, said = split_reasoning(encodable(reply))
            cut_off, usage, notes = False, None, None
        else:
            reasoning, said = split_reasoning(reply.text)
            reasoning = f"{reply.reasoning}\n{reasoning}".strip()
            cut_off, usage, notes = reply.cut_off, reply.usage, reply.notes
        self._conversations[seat].append(assistant(said))

        # A reply that was cut off is never read: "2" may have been on its way to "25".
        status: Status = "ok"
        mark: Mark | None = None
        read = problem = None
        if cut_off:
            status, problem, mark = "cut_off", CUT_OFF, "format"
        else:
            try:
                self._moves[seat] = request.parse(said)
            except Illegal as illegal:
                status, problem = "unreadable", encodable(str(illegal))
                mark = "format" if isinstance(illegal, Unreadable) else "rule"
            else:
                read = _in_words(self._moves[seat], said)
        attempts = self._attempts[seat]
        forfeit = problem is not None and len(attempts) + 1 == self._tries
        attempts.append(
            {
                "seat": seat,
                "prompt": prompt,
                "afresh": not attempts and not self._game.history,
                "reply": said,
                "reasoning": reasoning,
                "notes": notes,
                "status": status,
                "read": read,
                "problem": problem,
                "forfeit": forfeit,
                "mark": mark,
                "usage": usage,
            }
        )
        if problem is not None and not forfeit:
            self._ask(self._asks[seat], f"{problem} {AGAIN}")
        elif not self._pending:
            self._end_turn()
        return status

    def record(self) -> Record:
        """The finished episode, as a line of episodes.jsonl holds it."""
        self._script.annotate(self.outcome)
        events = [Move(**event) if isinstance(event, dict) else event for event in self._events]
        return make_record(self._dealer, self.index, self._team, self._instance, self.outcome, events)

    def _note(self, rejected: Collection[str]) -> list[str]:
        words = self._words or ()
        self._words = None
        found = [word for word in words if word in rejected]
        self._events.append(Lookup(words=words, rejected=tuple(found)))
        return found

    def _end_turn(self) -> None:
        asks, attempts, moves = self._asks, self._attempts, self._moves
        self._asks, self._attempts, self._moves = {}, {}, {}
        for tries in attempts.values():
            self._events += tries
        if len(moves) < len(attempts):
            self._script.turns.append((attempts, ()))
            self._advance(None, Forfeit(tuple(seat for seat in attempts if seat not in moves)))
        else:
            self._script.turns.append((attempts, [Step(seat, asks[seat].view, moves[seat]) for seat in attempts]))
            self._advance([moves[seat] for seat in attempts])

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
            if ask.seat in self._attempts or not 0 <= ask.seat < len(self._team):
                raise GameError(f"seat {ask.seat} does not exist, or is asked twice at once")
            prompt = ask.view.prompt() if self._prompted else ""
            if self._briefing and not is_of_panel(self._team[ask.seat]):
                ask = replace(ask, view=ask.view.model_copy(update={"briefing": self._briefing}))
                # It comes first, so that providers' caches keep it.
                if not (self._game.history and self._conversations[ask.seat]):
                    prompt = f"{self._briefing.text}\n\n{prompt}"
            self._asks[ask.seat], self._attempts[ask.seat] = ask, []
            self._ask(ask, prompt)

    def _ask(self, ask: Ask[Any], prompt: str) -> None:
        seat, conversation = ask.seat, self._conversations[ask.seat]
        move = len(conversation) // 2
        conversation.append({"role": "user", "content": prompt})
        self._prompts[seat] = prompt
        # Without history, a seat is sent only this turn's prompt and failed tries. Each move is two messages.
        first = 0 if self._game.history else 2 * (move - len(self._attempts[seat]))
        self._pending[seat] = Request(
            episode=self.id,
            seat=seat,
            role=self.roles[seat],
            move=move,
            messages=conversation[first:],
            view=ask.view,
            parse=ask.parse,
            seed=seed_of(self._dealer.stream, self._game.name, self.index, seat, move),
            temperature=self._game.temperature,
        )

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
    if pending_words(episode) is None:
        raise ValueError("no words are pending")
    episode._advance(episode._note(rejected))  # noqa: SLF001


def script_of(episode: Episode) -> Script:
    """All that has been played."""
    return episode._script  # noqa: SLF001


def assistant(said: str) -> Message:
    """A reply, as the seat's later calls are sent it."""
    # Some providers refuse a conversation with an empty message in it.
    return {"role": "assistant", "content": said.strip() or "(no reply)"}


def _in_words(move: Any, said: str) -> str:
    """What a reply was read as. Where a move has no words of its own, the reply stands for it."""
    kind: Any = type(move)
    if kind in (tuple, list, set, frozenset):  # not a named tuple, such as Hanabi's move
        parts = [_in_words(part, said) for part in move]
        return ", ".join(parts if kind in (tuple, list) else sorted(parts)) or "nothing"
    has_no_words = kind.__str__ is object.__str__ and kind.__repr__ is object.__repr__
    return said if has_no_words else encodable(str(move))


def make_record(
    dealer: Dealer,
    index: int,
    team: Sequence[PlayerIdentity],
    instance: Instance,
    outcome: Outcome,
    events: Sequence[Event],
    imported: bool = False,
) -> Record:
    """The record of an episode, with the fields that follow from the others filled in."""
    protocol = dealer.protocol
    return Record(
        id=episode_id(protocol, index, team),
        game=protocol.game,
        protocol=protocol.id,
        index=index,
        players=tuple(player.name for player in team),
        ending=outcome.ending,
        score=outcome.score,
        imported=imported,
        checksum=checksum(events),
        terms=protocol.brief,
        team=tuple(team),
        instance=instance.model_dump(mode="json"),
        partner=drawn_partner(dealer, index, team),
        outcome=outcome.model_dump(mode="json"),
        events=tuple(events),
        result=_described(outcome),
    )


def _described(outcome: Outcome) -> str:
    try:
        return encodable(outcome.describe())
    except Exception:  # `check` reports it, and a score is worth more than its words
        return Outcome.describe(outcome)
