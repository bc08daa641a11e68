"""`coopbench import dialop`: people's dialogues, put into our order of turns."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AliasPath, BaseModel, Field, ValidationError

from coopbench import Imported, Importer, Talk, UsageError, read_text

from .grid import ACCEPT, PASS, REJECT, SIZE, Act, Limits, Proposal, pair
from .rules import Deal, Outcome, Settings, outcome_of

LIMITS = Limits(turns=120, words=600, proposals=8)
"""The people had none, and their dialogues fit these."""
Place = Annotated[int, Field(ge=0, lt=SIZE)]
Rows = Annotated[
    list[Annotated[list[int], Field(min_length=SIZE, max_length=SIZE)]], Field(min_length=SIZE, max_length=SIZE)
]


class Action(BaseModel):
    """An entry of `action_log`."""

    type: Literal["message", "proposal", "proposal_response"]
    player: Literal[0, 1]
    text: str = Field(default="", validation_alias=AliasPath("message", "data"))
    proposal_ids: list[tuple[Place, Place]] = []
    is_accepted: bool = Field(default=False, validation_alias=AliasPath("response", "accept"))


class Dialogue(BaseModel):
    """A line of the file."""

    table: Rows
    mask1: Rows
    mask2: Rows
    scale1: float = Field(gt=0, allow_inf_nan=False)
    scale2: float = Field(gt=0, allow_inf_nan=False)
    action_log: list[Action] = Field(min_length=1)
    value: int = Field(validation_alias=AliasPath("result", "score"))
    best: int = Field(gt=0, validation_alias=AliasPath("result", "best"))


def read(path: Path) -> Iterator[Imported]:
    """Each dialogue must come to its recorded values."""
    file = path / "optimization.jsonl" if path.is_dir() else path
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        try:
            dialogue = Dialogue.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
            raise UsageError(f"{file}, line {number} is no dialogue of the assignment task: {cause}") from None
        deal, outcome = _played(dialogue)
        found, recorded = (outcome.value, outcome.best), (dialogue.value, dialogue.best)
        if found != recorded:
            raise UsageError(f"{file}, line {number}: its score and best come to {found}, but it says {recorded}")
        yield Imported(players=("human", "human"), instance=deal, replies=list(_replies(outcome.acts)), outcome=outcome)


def _played(dialogue: Dialogue) -> tuple[Deal, Outcome]:
    acts = list(_in_turn(_acts(dialogue.action_log)))
    given = {
        "values": dialogue.table,
        "masks": [[[*map(bool, row)] for row in each] for each in (dialogue.mask1, dialogue.mask2)],
    }
    first = acts[0].seat if acts else 0
    deal = Deal.model_validate(given | {"scales": (dialogue.scale1, dialogue.scale2), "first": first, "limits": LIMITS})
    return deal, outcome_of(deal, acts)


def _acts(log: Sequence[Action]) -> Iterator[Act]:
    """A proposal takes its place when it is answered. One that leaves a reviewer out is only talk, as is its answer."""
    waiting: Action | None = None
    for action in log:
        if action.type == "proposal":
            waiting = action
        elif action.type == "message":
            if action.text.strip():
                yield Act(seat=action.player, talk=Talk(text=action.text))
        elif waiting:
            papers, is_accepted = dict(waiting.proposal_ids), action.is_accepted
            if len(set(papers.values())) == SIZE:
                proposal = tuple(papers[reviewer] for reviewer in range(SIZE))
                yield Act(seat=waiting.player, proposal=proposal, is_accepted=is_accepted)
                if is_accepted:
                    return
            else:
                part = ", ".join(pair(*cell) for cell in waiting.proposal_ids)
                yield Act(seat=waiting.player, talk=Talk(text=f"(Proposes: {part})"))
                yield Act(seat=action.player, talk=Talk(text="(Accepts)" if is_accepted else "(Rejects)"))
            waiting = None


def _in_turn(acts: Iterator[Act]) -> Iterator[Act]:
    """Where one person acted twice in a row, the other is taken to have passed."""
    last = None
    for act in acts:
        if act.seat == last:
            yield Act(seat=1 - act.seat)
        yield act
        last = act.seat


def _replies(acts: Sequence[Act]) -> Iterator[tuple[int, str]]:
    for act in acts:
        if act.proposal:
            yield act.seat, str(Proposal(act.proposal))
            yield 1 - act.seat, ACCEPT if act.is_accepted else REJECT
        else:
            yield act.seat, f"Message: {act.talk.text}" if act.talk else PASS


IMPORTER = Importer(
    name="dialop",
    summary="people's dialogues in DialOp's assignment task (Lin et al.); PATH is its optimization.jsonl",
    game="assign",
    settings=partial(Settings, **LIMITS.model_dump()),
    read=read,
)
