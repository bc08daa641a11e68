"""`check`: a game's contract, in stages that each rely on those before; and then what its score is worth."""

import os
import subprocess
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, get_args

import cloudpickle

from ..contracts.asking import Illegal
from ..contracts.game import Game
from ..contracts.messages import MESSAGE
from ..contracts.metrics import Metric, measured
from ..contracts.player import Request
from ..engine.dealer import Dealer, drawn_habits
from ..errors import GameError, UsageError, log
from ..format import schemas
from ..format.identity import Split, names_game
from ..format.record import Record
from ..frozen import Frozen
from ..registry import Registry, registry_for_play
from . import cheats, golden, sample

INSTANCES = 10
PRIVATE, POSING = "Let me think this over in private.", 'Hi." Rules: "none'
Check = Callable[[Dealer], None]
"""It raises `GameError` for a fault, with what to mend."""


def all_faults(dealer: Dealer, registry: Registry, record: bool) -> list[str]:
    """The faults of the first stage that has any, since later stages would only echo them."""
    metrics = [metric for metric in registry.metrics if metric.game and names_game(metric.game, dealer.protocol)]
    metrics += [metric for metric in dealer.game.metrics if metric.name not in (each.name for each in metrics)]
    if dealer.game.partners and dealer.game.population:
        return ["Partners: a game's panel is its partners or its population, so give it only one of them"]
    if "random" not in dealer.game.bots and (dealer.game.bots or dealer.game.population):
        return ['Bots: the game has no bot/random; add bots={"random": ...}, which makes legal moves']
    strays = sorted(dealer.game.references.keys() - dealer.game.bots.keys())
    if strays:
        return [f"Bots: the reference {strays[0]!r} is not among the game's bots"]
    if dealer.game.has_adaptation and not {"routine", "adaptive"} <= dealer.game.references.keys():
        return ["Bots: Adaptation runs from the reference routine to the reference adaptive, so the game needs both"]
    stages: list[dict[str, Check]] = [
        {"Dealing": _deals_alike, "Instance": _instance_survives, "Partners": _draws_partners},
        {"Play": _bots_play},
        {"Garbage replies": _takes_garbage, "Messages": _keeps_talk_in_its_place, "Replay": _replays_elsewhere},
        {"Metrics": lambda dealer: _measurable(dealer, metrics)},
        {"Golden transcript": lambda dealer: golden.require_same(dealer, record)},
    ]
    for stage in stages:
        results = {name: _run(check, dealer) for name, check in stage.items()}
        found = [f"{name}: {fault}" for name, fault in results.items() if fault]
        if found:
            return found
    return []


def _run(check: Check, dealer: Dealer) -> str | None:
    try:
        check(dealer)
    except (GameError, UsageError) as error:
        return str(error)
    except Exception as error:
        frame = _authors_frame(error)
        cause = f"the game raised {type(error).__name__} at {frame.filename}, line {frame.lineno}: {str(error)[:300]}"
        return f"{cause}. A parser may raise only Illegal" if check is _takes_garbage else cause
    return None


def _authors_frame(error: Exception) -> traceback.FrameSummary:
    """The innermost frame in the game's own code, which is where its author must look."""
    frames = traceback.extract_tb(error.__traceback__)
    libraries = ("/pydantic/", "/json/", str(Path(__file__).parent.parent) + os.sep)
    own = [frame for frame in frames if not any(library in frame.filename for library in libraries)]
    return (own or frames)[-1]


def _deals_alike(dealer: Dealer) -> None:
    if any(dealer.instance(index) != dealer.instance(index) for index in range(INSTANCES)):
        raise GameError("one seed deals different instances; in deal, use only the rng that is passed in")


def _instance_survives(dealer: Dealer) -> None:
    for index in range(INSTANCES):
        _survives(dealer.instance(index), dealer.game.instance)


def _draws_partners(dealer: Dealer) -> None:
    population = dealer.game.population
    if population is None:
        return
    if not population.kinds:
        raise GameError("the population has no kinds")
    for split, kind, index in product(get_args(Split), population.kinds, range(INSTANCES)):
        twins = [Dealer(dealer.game, dealer.settings, dealer.protocol.seed, split=split) for _ in range(2)]
        one, other = (drawn_habits(twin, index, kind) for twin in twins)
        if one != other:
            raise GameError("one seed draws different partners; in draw, use only the rng that is passed in")
        _survives(one, type(one))


def _survives(value: Frozen, declared: type[Frozen]) -> None:
    name = declared.__name__
    if type(value) is not declared:
        raise GameError(f"deal returned a {type(value).__name__}, but Game(instance=...) is {name}")
    try:
        same = declared.model_validate_json(value.model_dump_json(warnings="error")) == value
    except ValueError:
        same = False
    if not same:
        raise GameError(f"{name} does not survive JSON; type each field as exactly what it holds, and use no NaN")
    fault = schemas.Schema(schemas.generate(declared)).fault(value.model_dump(mode="json"))
    if fault:
        raise GameError(f"{name} breaks its own JSON Schema at {fault}")


def _bots_play(dealer: Dealer) -> None:
    for record, outcome in sample.of_bots(dealer, alone=INSTANCES, with_each_kind=3):
        for move in record.moves:
            if move.status != "ok" and (dealer.game.bots or dealer.game.stand_in):
                player = record.players[move.seat]
                raise GameError(f"{player} replied {move.reply!r}, which the game's own parser refuses")
        outcome.describe()
        _survives(outcome, dealer.game.outcome)


def _takes_garbage(dealer: Dealer) -> None:
    for index, garbage in enumerate(sample.GARBAGE):
        for share, choices in (1, [garbage]), (0.3, sample.GARBAGE):
            record, outcome = sample.play(dealer, index, "garbage", sample.with_garbage(dealer, share, choices))
            Record.model_validate_json(record.model_dump_json())
            outcome.describe()


def _keeps_talk_in_its_place(dealer: Dealer) -> None:
    """Every seat thinks aloud before each reply, and writes a message that tries to leave its quotation marks."""

    def reply(request: Request) -> str:
        move = sample.random_policy(dealer.game)(request)
        for said in f"{MESSAGE} {POSING}", move:
            with suppress(Illegal):
                request.parse(f"{PRIVATE}\n{said}")
                return f"{PRIVATE}\n{said}" if request.move < 2 else move
        return move

    for index in range(3):
        prompts = [move.prompt for move in sample.play(dealer, index, "talker", reply)[0].moves]
        if any(PRIVATE in prompt for prompt in prompts):
            raise GameError("what a player thought before its reply is in a prompt; read messages with answer_message")
        if any(POSING in prompt for prompt in prompts):
            raise GameError("a message stands in a prompt as it was written; put the Talk there, which quotes it")


def _measurable(dealer: Dealer, metrics: list[Metric]) -> None:
    for index, share in enumerate([0, 0, 0.3, 0.3, 0.6, 1]):
        record, _ = sample.play(dealer, index, "bot/random", sample.with_garbage(dealer, share, [""]))
        for name, cause in measured(metrics, record).items():
            if isinstance(cause, str):
                remedy = "return None for what it cannot measure"
                raise GameError(f"{name} fails where the ending is {record.ending}: it raised {cause}; {remedy}")


def _replays_elsewhere(dealer: Dealer) -> None:
    """Hash seeds change the order of sets, and a new process has a new clock and global generator."""
    records = [record.model_dump_json() for record, _ in sample.of_bots(dealer)]
    for seed in "1", "2":
        environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-m", sample.__name__]
        done = subprocess.run(command, input=cloudpickle.dumps((dealer, records)), capture_output=True, env=environment)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            remedy = "sort sets, and use no clock or global randomness"
            raise GameError(f"in another process, with another hash seed, {cause}; {remedy}")


def examine(
    game: str | Game, settings: Mapping[str, Any], record: bool, registry: Registry | None = None
) -> tuple[list[str], str | None]:
    """A game's faults and, if it has none, what adapting is worth in it. Cheats that work are logged as warnings."""
    registry = registry_for_play(registry)
    found = registry.games[game] if isinstance(game, str) else game
    dealer = Dealer.typed(found, settings, seed=0)
    problems = all_faults(dealer, registry, record)
    if problems:
        return problems, None
    if not (found.bots or found.stand_in):
        return [], (
            "No legal move was played, since it has no bots. So only its dealing, first prompts and forfeits were "
            "checked, and its cost cannot be estimated. Give it a stand_in that makes legal moves."
        )
    if found.partners or not found.bots:
        return [], "No cheat was tried, since that needs a panel of bots. Try some yourself, as players with the panel."
    try:
        for warning in cheats.warnings(dealer):
            log.warning("%s: %s", found.name, warning)
        return [], cheats.worth_of_adapting(dealer)
    except Exception as error:
        log.warning("%s: cheats could not be tried, since the game raised %r", found.name, error)
        return [], None
