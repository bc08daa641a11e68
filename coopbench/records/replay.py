"""Playing a record's replies through the rules again."""

from ..contracts.player import Reply
from ..contracts.record import Record
from ..play.dealer import Dealer


def mismatch(dealer: Dealer, record: Record) -> str | None:
    """The first way in which a record differs from its replay, if it does."""
    instance = dealer.instance_of(record)
    if instance.model_dump(mode="json") != record.instance:
        return "its instance is not the one that the seed deals"
    episode = dealer.episode(record.index, record.team, instance)
    for number, event in enumerate(record.events, 1):
        if event.kind == "lookup":
            if episode._words != event.words:
                return f"event {number} is not the look-up that the rules make"
            episode._judge(event.rejected)
        elif (request := episode._pending.get(event.seat)) is None:
            return f"event {number} is a reply that the rules did not ask for"
        elif request.messages[-1]["content"] != event.prompt:
            return f"event {number} has another prompt than the rules give"
        else:
            cut_off = event.status == "cut_off"
            episode.submit(
                event.seat, Reply(text=event.reply, reasoning=event.reasoning, cut_off=cut_off, usage=event.usage)
            )
    if not episode.done:
        return "its replies do not finish the game"
    replayed = episode.record()
    for name in "ending", "score":
        if getattr(record, name) != getattr(replayed, name):
            return f"its {name} is {getattr(record, name)}, but its replies give {getattr(replayed, name)}"
    for name in "outcome", "events":
        if getattr(record, name) != getattr(replayed, name):
            return f"its replies do not give the recorded {name}"
    return None
