"""Any game as the Inspect AI task `coopbench/play`. Inspect imports this by its entry point."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any
from uuid import uuid4

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    ContentReasoning,
    GenerateConfig,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.model._generate_config import active_generate_config  # nothing public has the eval's --max-tokens
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from .commands.deal import deal, save
from .contracts.player import Message, Reply, Request
from .engine.episode import Episode
from .models.completions import read_completion
from .models.faults import ProviderError
from .plan.training import Dealt
from .registry import Registry
from .store.folder import Folder

SAVE_SECONDS = 10
MOST_CALLS = 3
_FINISH_REASONS = {"max_tokens": "length", "unknown": None}


@task
def play(
    game: str = "codenames",
    episodes: int | None = None,
    partners: str | list[str] = "panel",
    role: str | None = None,
    seed: int = 0,
    settings: dict[str, Any] | None = None,
    name: str | None = None,
    out: str | None = None,
) -> Task:
    """One sample for each episode that `coopbench run` would play. They are also saved in the run folder `out`.

    `name` is the model's name there. The other arguments are those of `coopbench.deal`.
    """
    registry = Registry()
    rules = registry.games[game]
    dealt = partial(
        deal, rules, seed=seed, settings=settings, partners=partners, role=role, split="test", registry=registry
    )
    samples = [
        Sample(f"{game}, instance {index}: {', '.join(episode.players)}", metadata={"instance": index, "team": team})
        for index, own in groupby(dealt(episodes or rules.episodes), attrgetter("index"))
        for team, episode in enumerate(own)
    ]
    out = out or f"runs/{rules.name}-inspect-{uuid4().hex[:6]}"
    return Task(
        dataset=samples,
        solver=_playing(dealt, name, _Saver(Path(out), registry)),
        scorer=_team_score(),
        # Such a sample is unfinished, as in a run, and the others go on. But if nearly all are, the eval has failed.
        fail_on_error=0.99,
        continue_on_fail=True,
        version=rules.version,
        display_name=f"coopbench {rules.name}",
        metadata={"run_folder": out},
    )


class _Saver:
    """Saves now and then, and whenever no episode is being played. Each save reads the whole folder."""

    def __init__(self, out: Path, registry: Registry) -> None:
        self._out, self._registry = out, registry
        self._unsaved: list[Episode] = []
        self._playing = 0
        self._saved = time.monotonic()
        self._taken: set[str] | None = None
        """The ids of the episodes that are finished or being played."""

    def first_free_try(self, episode: Dealt, rollout: int) -> Dealt:
        """A command that is run again adds further tries. The first is saved unplayed, to see that the folder fits."""
        taken = self._taken
        if taken is None:
            taken = {record.id for record in Folder(self._out).records()}
        episode = next(each for each in map(episode.copy, count(rollout)) if each.id not in taken)
        if self._taken is None:
            save([episode], self._out, registry=self._registry)
        self._taken = taken | {episode.id}
        return episode

    @contextmanager
    def keeping(self, episode: Episode) -> Iterator[None]:
        """One that fails is saved too, as unfinished, so that the board does not rank what is left."""
        self._playing += 1
        try:
            yield
        finally:
            self._playing -= 1
            self._unsaved.append(episode)
            if self._taken and not episode.done:  # Inspect may try the sample again
                self._taken.remove(episode.id)
            if not self._playing or time.monotonic() - self._saved > SAVE_SECONDS:
                episodes, self._unsaved = self._unsaved, []
                save(episodes, self._out, registry=self._registry)
                self._saved = time.monotonic()


@solver(name="playing")
def _playing(dealt: Callable[..., Iterator[Dealt]], name: str | None, saver: _Saver) -> Solver:
    refused: set[float] = set()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        player = name or str(state.model)
        episodes = dealt([state.metadata["instance"]], player=player)
        episode = saver.first_free_try(next(islice(episodes, state.metadata["team"], None)), state.epoch - 1)
        with saver.keeping(episode):
            while not episode.done:
                request = episode.pending[0]
                state.output, reply = await _answer(request, refused)
                episode.submit(request.seat, reply)
        state.messages = _messages(episode.messages(episode.players.index(player)))
        outcome = episode.outcome
        state.metadata |= {"score": outcome.score, "ending": outcome.ending, "result": outcome.describe()}
        return state

    return solve


@scorer(metrics=[mean(), stderr(cluster="instance")], name="team_score")
def _team_score() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if "score" not in state.metadata:  # a limit of Inspect's ended the sample, and that is not the model's score
            raise RuntimeError("the episode was stopped before its end")
        return Score(
            value=state.metadata["score"], answer=state.metadata["ending"], explanation=state.metadata["result"]
        )

    return score


async def _answer(request: Request, refused: set[float]) -> tuple[ModelOutput, Reply]:
    """An empty reply is asked for again, as in a run. Any other fault leaves the episode unfinished."""
    for _ in range(MOST_CALLS - 1):
        output, temperature = await _generate(request, refused)
        try:
            return output, _reply(output, temperature)
        except ProviderError as error:
            if error.remedy != "retry":
                raise
    output, temperature = await _generate(request, refused)
    return output, _reply(output, temperature)


async def _generate(request: Request, refused: set[float]) -> tuple[ModelOutput, float | None]:
    """With the temperature that was sent: the user's; or else the game's, unless that is among the `refused`."""
    model = get_model()
    chosen = next((each for each in (active_generate_config(), model.config) if each.temperature is not None), None)
    suggested = None if request.temperature in refused else request.temperature
    temperature = chosen.temperature if chosen else suggested
    try:
        config = GenerateConfig(seed=request.seed % 2**31, temperature=temperature)
        return await model.generate(_messages(request.messages), config=config), temperature
    except Exception as error:
        if chosen or suggested is None or ProviderError.from_http(400, str(error)).remedy != "drop_temperature":
            raise
        refused.add(suggested)
        return await _generate(request, refused)


def _messages(messages: list[Message]) -> list[ChatMessage]:
    kinds: dict[str, Callable[..., ChatMessage]] = {"user": ChatMessageUser, "assistant": ChatMessageAssistant}
    return [kinds[message["role"]](content=message["content"]) for message in messages]


def _reply(output: ModelOutput, temperature: float | None) -> Reply:
    """Read as a run reads it: a filtered reply or a full context raises, and is never a move."""
    thoughts = [part.reasoning for part in output.message.content_list if isinstance(part, ContentReasoning)]
    message = {"content": output.message.text, "reasoning": "\n".join(thoughts)}
    ending = _FINISH_REASONS.get(output.stop_reason, output.stop_reason)
    body = {"model": output.model, "error": output.error, "choices": [{"message": message, "finish_reason": ending}]}
    chosen = active_generate_config().max_tokens or get_model().config.max_tokens
    reply = read_completion(body | {"usage": _usage(output.usage)} if output.usage else body, chosen)
    if reply.cut_off and not chosen:
        raise ProviderError("a limit that you did not choose cut a reply off; set --max-tokens", "stop_episode")
    usage = reply.usage and reply.usage.model_copy(update={"temperature": temperature})
    return reply.model_copy(update={"usage": usage})


def _usage(used: ModelUsage) -> dict[str, Any]:
    """Inspect counts cached tokens apart from the other input."""
    cached = used.input_tokens_cache_read or 0
    return {
        "prompt_tokens": used.input_tokens + cached + (used.input_tokens_cache_write or 0),
        "completion_tokens": used.output_tokens,
        "prompt_tokens_details": {"cached_tokens": cached, "cache_write_tokens": used.input_tokens_cache_write},
        "completion_tokens_details": {"reasoning_tokens": used.reasoning_tokens},
    }
