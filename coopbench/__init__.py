"""Measure how well language models cooperate. The names below, and `coopbench.testing`, are the public API."""

from .agents.agent import Agent
from .analysis.boards import Board, Leaderboard, Standing
from .commands.deal import deal
from .commands.export import export
from .commands.import_episodes import import_episodes
from .commands.leaderboard import leaderboard, render, save_figures
from .commands.load import load
from .commands.new_game import new_game
from .commands.pack import pack
from .commands.play import play_game
from .commands.run import run
from .commands.save import save
from .commands.serve import serve
from .commands.serve_openenv import serve_openenv
from .commands.show import show
from .commands.trajectories import trajectories
from .commands.verify import verify
from .contracts.asking import Ask, Briefing, Forfeit, Illegal, Play, Step, Unreadable, View, ask, ask_all, non_words
from .contracts.game import Bot, Game, Instance, Outcome
from .contracts.hooks import hookimpl
from .contracts.lines import mean_line
from .contracts.measures import Analysis, Embed, Embedder, Metric, Plot, Table
from .contracts.player import Backend, Executor, Options, Player, Reply, Request, ServerOptions
from .contracts.population import Habits, Population, Prompted
from .contracts.screens import Action, Bubble, Card, Group, Screen
from .contracts.settings import Settings, WordSettings
from .contracts.sources import Imported, Importer, Validator
from .contracts.story import Line
from .contracts.talk import Talk
from .contracts.word_lists import Vocabulary
from .errors import UsageError, require_extra
from .files.cache import WordCache
from .files.spreadsheets import read_csv
from .files.text import read_text
from .format.record import Mark, Move, Record, Usage
from .frozen import Frozen
from .play.attempt import Call
from .play.episode import Episode
from .providers.completions import read_completion
from .providers.faults import ProviderError
from .providers.streams import read_response
from .providers.transport import Transport
from .readers.answer import read_answer
from .readers.forms import (
    answer_choices,
    answer_list,
    answer_number,
    answer_option,
    answer_word,
    answer_word_and_number,
)
from .readers.lenient import lenient
from .readers.messages import answer_message, message_or
from .registry import Registry
from .running.summary import Run
from .text import caseless, printable
from .threads import in_thread
from .verification.folder import Verification

__all__ = [  # noqa: RUF022
    # Commands, and what they return
    "run", "leaderboard", "render", "verify", "load", "show", "export", "import_episodes", "play_game",
    "pack", "save_figures", "serve", "new_game", "deal", "save", "serve_openenv", "trajectories", "Agent", "Call",
    "Run", "Leaderboard", "Board", "Standing", "Verification", "Record", "Move", "Episode", "Registry", "UsageError",
    # Writing a game
    "hookimpl", "Frozen", "Game", "Settings", "WordSettings", "Vocabulary", "Instance", "Outcome", "View", "Screen",
    "Group", "Card", "Action", "Bot", "Population", "Habits", "Play", "Ask", "ask", "ask_all", "non_words",
    "Illegal", "Forfeit",
    "Unreadable", "Step", "Line", "Mark", "Briefing", "Talk", "Bubble", "Prompted", "answer_message", "message_or",
    "answer_word", "answer_number", "answer_word_and_number", "answer_choices", "answer_option", "answer_list",
    "read_answer", "lenient", "caseless",
    # Writing other plugins
    "Backend", "Options", "ServerOptions", "Player", "Request", "Reply", "Usage", "ProviderError", "Executor",
    "read_completion", "read_response", "Transport",
    "Metric", "Analysis", "Table", "Plot", "mean_line", "Embedder", "Embed", "Validator", "Importer", "Imported",
    "read_csv", "read_text", "printable", "require_extra", "in_thread", "WordCache",
]  # fmt: skip
