"""Measure how well language models cooperate. The names below, and `coopbench.testing`, are the public API."""

from .checks.verification import Verification
from .commands.deal import deal, save, trajectories
from .commands.export import export, load
from .commands.import_episodes import import_episodes
from .commands.leaderboard import compare, leaderboard, render, save_figures
from .commands.new_game import new_game
from .commands.pack import pack
from .commands.run import play_game, run
from .commands.serve import serve, serve_openenv
from .commands.show import show
from .commands.verify import verify
from .contracts.answer_line import read_answer
from .contracts.asking import Ask, Briefing, Forfeit, Illegal, Play, Step, Unreadable, View, ask, ask_all, non_words
from .contracts.game import Bot, Game, Habits, Instance, Line, Outcome, Population, Prompted
from .contracts.hooks import Imported, Importer, Validator, hookimpl
from .contracts.messages import Talk, answer_message, message_or
from .contracts.metrics import Analysis, Embed, Embedder, Metric, Plot, Table, mean_line
from .contracts.parsers import (
    answer_choices,
    answer_each,
    answer_list,
    answer_number,
    answer_option,
    answer_word,
    answer_word_and_number,
    lenient,
)
from .contracts.player import Backend, Executor, Options, Player, Reply, Request, ServerOptions
from .contracts.screens import Action, Bubble, Card, Group, Screen
from .contracts.settings import Settings, Vocabulary, WordSettings
from .engine.episode import Episode
from .engine.story import Call
from .errors import UsageError, require_extra
from .files import WordCache, read_csv, read_text
from .format.record import Mark, Move, Record, Usage
from .frozen import Frozen
from .models.agents import Agent
from .models.completions import read_completion
from .models.faults import ProviderError
from .models.streams import read_response
from .models.transport import ServerPlayer
from .registry import Registry
from .running.playing import Run
from .scoring.boards import Board, Comparison, Leaderboard, Standing
from .text import caseless, printable
from .threads import in_thread

__all__ = [  # noqa: RUF022
    # Commands, and what they return
    "run", "leaderboard", "render", "verify", "load", "show", "export", "import_episodes", "play_game",
    "pack", "save_figures", "serve", "new_game", "deal", "save", "serve_openenv", "trajectories", "Agent", "Call",
    "compare", "Comparison",
    "Run", "Leaderboard", "Board", "Standing", "Verification", "Record", "Move", "Episode", "Registry", "UsageError",
    # Writing a game
    "hookimpl", "Frozen", "Game", "Settings", "WordSettings", "Vocabulary", "Instance", "Outcome", "View", "Screen",
    "Group", "Card", "Action", "Bot", "Population", "Habits", "Play", "Ask", "ask", "ask_all", "non_words",
    "Illegal", "Forfeit",
    "Unreadable", "Step", "Line", "Mark", "Briefing", "Talk", "Bubble", "Prompted", "answer_message", "message_or",
    "answer_word", "answer_number", "answer_word_and_number", "answer_choices", "answer_option", "answer_list",
    "answer_each", "read_answer", "lenient", "caseless",
    # Writing other plugins
    "Backend", "Options", "ServerOptions", "Player", "Request", "Reply", "Usage", "ProviderError", "Executor",
    "read_completion", "read_response", "ServerPlayer",
    "Metric", "Analysis", "Table", "Plot", "mean_line", "Embedder", "Embed", "Validator", "Importer", "Imported",
    "read_csv", "read_text", "printable", "require_extra", "in_thread", "WordCache",
]  # fmt: skip
