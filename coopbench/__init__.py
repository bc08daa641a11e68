"""Measure how well language models cooperate. The names below, and `coopbench.testing`, are the public API."""

from .analysis.ranking import leaderboard
from .analysis.results import Board, Leaderboard, Standing
from .contracts.asking import Ask, Forfeit, Illegal, Play, Screen, View, ask, ask_all, non_words
from .contracts.data import Frozen, printable
from .contracts.errors import ProviderError, UsageError, require_extra
from .contracts.files import read_csv
from .contracts.game import Bot, Game, Instance, Outcome
from .contracts.hooks import hookimpl
from .contracts.measures import Analysis, Embed, Embedder, Metric, Plot, Table
from .contracts.player import Backend, Executor, Options, Player, Reply, Request, ServerOptions
from .contracts.reading import read_choices, read_number, read_word, read_word_and_number
from .contracts.record import Move, Record, Usage
from .contracts.settings import Settings, WordList, WordSettings
from .contracts.sources import Imported, Importer, Validator
from .play.dealer import deal
from .play.episode import Episode
from .records.folder import load
from .records.importing import import_episodes
from .records.running import Run, play_game, run
from .records.verifying import Verification, verify
from .registry import Registry
from .report.exporting import export
from .report.rendering import render
from .report.showing import show
from .scaffold import new_game
from .study.serving import serve

__all__ = [  # noqa: RUF022
    # Commands, and what they return
    "run", "leaderboard", "render", "verify", "load", "show", "export", "import_episodes", "play_game",
    "serve", "new_game", "deal",
    "Run", "Leaderboard", "Board", "Standing", "Verification", "Record", "Move", "Episode", "Registry", "UsageError",
    # Writing a game
    "hookimpl", "Frozen", "Game", "Settings", "WordSettings", "WordList", "Instance", "Outcome", "View", "Screen",
    "Bot", "Play", "Ask", "ask", "ask_all", "non_words", "Illegal", "Forfeit",
    "read_word", "read_number", "read_word_and_number", "read_choices",
    # Writing other plugins
    "Backend", "Options", "ServerOptions", "Player", "Request", "Reply", "Usage", "ProviderError", "Executor",
    "Metric", "Analysis", "Table", "Plot", "Embedder", "Embed", "Validator", "Importer", "Imported",
    "read_csv", "printable", "require_extra",
]  # fmt: skip
