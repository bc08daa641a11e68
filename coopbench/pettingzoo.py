"""Any game as a PettingZoo environment, whose observations and actions are text. It needs the `pettingzoo` extra."""

from dataclasses import replace
from typing import Any

from .contracts.game import Game
from .errors import UsageError, require_extra
from .plan.training import Dealt, Deck
from .text import printable

require_extra("pettingzoo", "pettingzoo")

import numpy as np  # noqa: E402
from gymnasium.spaces import Text  # noqa: E402
from pettingzoo import AECEnv  # noqa: E402

__all__ = ["env"]

SAMPLED_LENGTH = 40
MOST_PASSED_OVER = 1000


class _AnyText(Text):
    """Gymnasium's own space has a fixed alphabet and length. Here those only shape the samples."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class _Prompt(str):
    """PettingZoo asks every observation for its dtype."""

    dtype = np.dtype(str)


class _Env(AECEnv[str, str, str]):  # type: ignore[misc]  # PettingZoo has no types
    def __init__(self, deck: Deck, render_mode: str | None) -> None:
        super().__init__()
        self._deck = deck
        self._next = 0, 0
        """An instance, and which of its teams."""
        self.episode = Dealt(deck, deck.jobs_at(0)[0])
        """The one being played. Keep it to `save` it."""
        self.metadata = {"name": deck.protocol.game, "render_modes": ["ansi", "human"], "is_parallelizable": False}
        self.infos: dict[str, dict[str, Any]] = {}
        self.render_mode = render_mode
        self.possible_agents = [f"{role}_{seat}" for seat, role in enumerate(self.episode.roles)]
        self._observation_spaces = {agent: _AnyText(SAMPLED_LENGTH) for agent in self.possible_agents}
        self._action_spaces = {agent: _AnyText(SAMPLED_LENGTH) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Text:
        return self._observation_spaces[agent]

    def action_space(self, agent: str) -> Text:
        return self._action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._deck, self._next = replace(self._deck, seed=seed), (0, 0)
        # A bot can end an episode before the policy has a move, and an environment must start with one.
        dealt = (self._dealt() for _ in range(MOST_PASSED_OVER))
        playable = next((each for each in dealt if not each.done), None)
        if playable is None:
            raise UsageError("the player has no move to make in this game; give it another role")
        self.episode = playable
        seats = zip(self.possible_agents, self.episode.players, strict=True)
        self.agents = [agent for agent, name in seats if name == self._deck.player]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._turn_to_next()

    def observe(self, agent: str) -> str:
        """The last that the seat was told, which holds nothing of the others' moves in a turn that is still open."""
        told = [each for each in self.episode.messages(self.possible_agents.index(agent)) if each["role"] == "user"]
        return _Prompt(told[-1]["content"] if told else "")

    def step(self, action: str | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        self.episode.submit(self.possible_agents.index(agent), action)  # type: ignore[arg-type]  # it refuses None
        self._turn_to_next()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        text = self.episode.outcome.describe() if self.episode.done else self.observe(self.agent_selection)
        if self.render_mode != "human":
            return text
        print(printable(text))
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _dealt(self) -> Dealt:
        index, team = self._next
        jobs = self._deck.jobs_at(index)
        self._next = (index, team + 1) if team + 1 < len(jobs) else (index + 1, 0)
        return Dealt(self._deck, jobs[team])

    def _turn_to_next(self) -> None:
        if self.episode.done:
            self.rewards = dict.fromkeys(self.agents, self.episode.outcome.score)
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {agent: {"ending": self.episode.outcome.ending} for agent in self.agents}
            self._accumulate_rewards()
            self.agent_selection = self.agents[0]
        else:
            request = self.episode.pending[0]
            self.agent_selection = self.possible_agents[request.seat]
            self.infos = {agent: {} for agent in self.agents}
            self.infos[self.agent_selection] = {"messages": request.messages, "view": request.view}


def env(game: str | Game, render_mode: str | None = None, **arguments: Any) -> AECEnv[str, str, str]:
    """An environment of the game. The other arguments are those of `deal`.

    An observation is the seat's latest prompt, and its `info` has `messages` and `view`. Every agent's reward is the
    score, at the end. `reset()` deals the next episode, and `reset(seed=N)` starts again from the first of that seed.
    """
    return _Env(Deck(game, **arguments), render_mode)
