"""A game with a bot, on an instance for training, which is in no run folder."""

from collections import deque

from ..format.identity import bot_identity
from ..format.private import Practised
from ..plan.dealer import Dealer
from ..play.bots import bot_reply
from ..play.episode import Episode, judge, pending_words
from ..play.stepping import step
from ..play.validators import Validators
from ..providers.faults import ProviderError
from .design import Design
from .guiding import debrief
from .participant import Participant
from .private import Private


async def practise(design: Design, participant: Participant, validators: Validators, private: Private) -> None:
    """Play it from where it was left, and leave its result on the person's page."""
    real, game = design.dealer, design.dealer.game
    dealer = Dealer(game, real.settings, real.protocol.seed, split="train")
    has_panel = not (game.panel_problem and game.panel_problem(real.settings))
    bot = game.bots[game.anchors[0] if has_panel or "random" not in game.bots else "random"]
    seat = design.seatings[0].index(None)
    episode = Episode(dealer, 0, [bot_identity("bot")] * len(dealer.protocol.roles))

    earlier = deque(private.practice[participant.name])
    participant.begin(0)
    while True:
        step(episode, lambda request: None if request.seat == seat else bot_reply(bot, request))
        if episode.done:
            break
        words = pending_words(episode)
        if words is None:
            episode.submit(seat, earlier.popleft() if earlier else await _ask(participant, episode, private))
            continue
        try:
            judge(episode, await validators.rejected(real.protocol.id, words))
        except ProviderError:
            judge(episode, ())
    participant.show_result(debrief(dealer, episode.record(), seat), episode.outcome.score)


async def _ask(participant: Participant, episode: Episode, private: Private) -> str:
    move = (await participant.reply(episode.pending[0])).text
    private.note(Practised(person=participant.name, move=move))
    return move
