"""The commands and their flags."""

import sys
from pathlib import Path
from shutil import get_terminal_size
from typing import Any, get_args

import click

import coopbench

from ..commands.export import ExportFormat
from ..commands.leaderboard import Format
from ..commands.serve import PATIENCE
from ..format.identity import Split
from ..report.exports import write_every_eval_ever
from ..report.plots import FigureFormat
from ..report.wording import WIDTH
from ..running.playing import CONCURRENCY
from ..serving.study.private import SUFFIX
from .console import Commands, conclude, deliver, findings, progress_bar, resumable, tell
from .listing import installed_parts


def _pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for pair in values:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write {pair!r} as KEY=VALUE")
        pairs[key.strip()] = value.strip()
    return pairs


def _folders(context: click.Context, parameter: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """`runs/*` takes in the private files of studies too."""
    return tuple(path for path in paths if not path.name.endswith(SUFFIX)) or paths


FORMATS = get_args(Format)
PATH = click.Path(path_type=Path)
folders = click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=PATH, callback=_folders)
output = click.option("-o", "--output", metavar="FILE", type=PATH, help="Write to this file, not to stdout.")
out = click.option("--out", metavar="DIR", type=PATH, help="The run folder.  [default: one in runs/]")
seed = click.option("--seed", type=int, metavar="N", help="Fixes the instances.  [default: 0]")
role = click.option("--role", metavar="ROLE", help="Play this role only, not each in turn.")
settings = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_pairs,
    help="A game's setting; GAME.KEY is for one game.",
)
max_cost = click.option(
    "--max-cost", type=float, metavar="USD", help="Stop calling once the folder's calls have cost this."
)
concurrency = click.option("--concurrency", metavar="N", default=CONCURRENCY, help="Model calls in flight.")
private = click.option(
    "--private", metavar="FILE", type=PATH, help=f"A study's file of workers' ids.  [default: DIR{SUFFIX}]"
)
panel_model = click.option(
    "--panel-model", metavar="PLAYER", help="Who plays the panel, where that is models with prompts."
)
suite = click.option(
    "--suite", metavar="NAME|FILE", help="standard, quick, explain, or a TOML file of games and settings."
)
host = click.option("--host", default="127.0.0.1", help="The address to listen on.")
embedder = click.option("--embedder", metavar="SPEC", help="Word vectors for the analyses.  [default: table/minilm]")


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="coopbench")
def main() -> None:
    """Measure how well language models cooperate, by having them play games."""


@main.command()
@click.argument("games", metavar="[GAME]...", nargs=-1)
@click.option("-p", "--player", "players", metavar="PLAYER", multiple=True, help="Whom to rank.  [default: the bots]")
@click.option(
    "--with", "partners", metavar="WHO", multiple=True, help="panel, each-other, self or a PLAYER.  [default: panel]"
)
@panel_model
@click.option("--seat", "seats", metavar="PLAYER", multiple=True, help="Seat exactly one team, in order.")
@role
@click.option("--episodes", type=int, metavar="N", help="How many instances.  [default: the game's own]")
@seed
@settings
@suite
@click.option("--recorded", metavar="DIR", type=PATH, help="Play with this run folder's people, or their deals.")
@concurrency
@max_cost
@click.option("--ray", metavar="ADDRESS", help="Run the models on a Ray cluster.")
@click.option("--dry-run", is_flag=True, help="Estimate the calls, tokens and dollars, and play nothing.")
@out
def run(ray: str | None, **arguments: Any) -> None:
    """Play games and print the leaderboard. The same command resumes.

    GAME is NAME, or NAME@VERSION to insist on one version.
    PLAYER is BACKEND/MODEL[,key=value...], like openai/gpt-4o-mini,temperature=0; or your own function,
    as python/FILE.py:NAME. See `coopbench list`.
    """
    people = any(spec.startswith("human") for flag in ("players", "partners", "seats") for spec in arguments[flag])

    def start() -> coopbench.Run:
        with progress_bar(not people) as progress:
            return coopbench.run(**arguments, executor=ray and f"ray/{ray}", progress=progress)

    result = resumable(start)
    if arguments["dry_run"]:
        from .dry_run import dry_run  # it needs rich, which would slow the start of every other command

        deliver([dry_run(result, arguments["max_cost"])])
    else:
        deliver([coopbench.render(result, brief=True, width=get_terminal_size().columns)])
        conclude(result, arguments["max_cost"])


@main.command()
@folders
@click.option("--format", type=click.Choice(FORMATS), help="[default: that of FILE's suffix, or table]")
@output
@click.option("--game", metavar="GAME", help="Only this game's boards.")
@click.option("--details", is_flag=True, help="In the terminal, add the metrics, teams and paired differences.")
@click.option("--analyses", is_flag=True, help="Add the games' own analyses. html and --embedder imply it.")
@embedder
def leaderboard(folders: tuple[Path, ...], format: Any, output: Path | None, details: bool, **arguments: Any) -> None:
    """Rank the players of run folders."""
    suffix = output.suffix[1:].lower() if output else ""
    format = format or ("latex" if suffix == "tex" else suffix if suffix in FORMATS else "table")
    brief, width = format == "table" and not details, WIDTH if output else get_terminal_size().columns
    deliver([coopbench.render(*folders, format=format, brief=brief, width=width, **arguments)], output)
    if output:
        tell(f"Wrote {output}.")


@main.command()
@folders
@click.option("--new", metavar="NAME", required=True, help="The player to test, as the boards name it.")
@click.option("--old", metavar="NAME", required=True, help="The player that it must keep up with.")
@click.option("--margin", type=float, metavar="M", required=True, help="How much lower a score is still acceptable.")
@click.option("--game", metavar="GAME", help="Compare in this game alone.  [default: all that the old one has played]")
def compare(folders: tuple[Path, ...], **arguments: Any) -> None:
    """Test whether a new player is worse than an old one.

    The exit status is 0 if it is shown to be no worse than the margin, 1 if it is shown to be worse by more, and 3 if
    the data cannot tell.
    """
    from ..report.text import gate, plain  # they need rich, which would slow the start of every other command

    result = coopbench.compare(*folders, **arguments)
    deliver([plain([gate(result)], get_terminal_size().columns)])
    sys.exit({"no worse": 0, "worse": 1, "undecided": 3}[result.verdict])


@main.command()
@folders
@click.option("--out", metavar="DIR", type=PATH, required=True, help="The folder for the files.")
@click.option("--format", type=click.Choice(get_args(FigureFormat)), default="svg")
@click.option("-p", "--player", "players", metavar="NAME", multiple=True, help="Draw this player's lines.")
@click.option("--only", metavar="WORDS", default="", help='Only those whose heading has these: "overall scores".')
@embedder
def figures(folders: tuple[Path, ...], **arguments: Any) -> None:
    """Write the report's figures to files."""
    deliver(f"{path}\n" for path in coopbench.save_figures(*folders, **arguments))


@main.command()
@folders
@click.option("--suite", metavar="NAME|FILE", help="Also require each folder to be a complete run of this suite.")
@click.option("--seed", type=int, metavar="N", help="The seed that the suite was run with.")
def verify(folders: tuple[Path, ...], suite: str | None, seed: int | None) -> None:
    """Check records against the schemas, and replay them offline."""
    result = coopbench.verify(*folders, suite=suite, seed=seed)
    deliver(f"{coopbench.printable(line)}\n" for line in findings(result, suite, len(folders)))
    sys.exit(0 if result.ok else 1)


@main.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("episode", required=False)
@click.option("--game", metavar="GAME", help="List only this game's episodes.")
@click.option("-p", "--player", metavar="NAME", help="Only those of this player.")
@click.option("--with", "partner", metavar="NAME", help="Only those with this partner.")
@click.option("--role", metavar="ROLE", help="Only those in which the player had this role.")
@click.option("--ending", metavar="ENDING", help="Only those that ended so, such as forfeit.")
@click.option("--brief", is_flag=True, help="Of an episode, show only the moves.")
def show(folder: Path, episode: str | None, **filters: Any) -> None:
    """List a folder's episodes, or show one by its id or number.

    With any filter, the list has the worst episode first.
    """
    deliver(f"{line}\n" for line in coopbench.show(folder, episode, **filters))


@main.command("list")
def list_parts() -> None:
    """Show the games, back ends and other plugins."""
    deliver(installed_parts(coopbench.Registry()))


@main.command("import")
@click.argument("format")
@click.argument("path", type=PATH)
@click.option("--out", metavar="DIR", type=PATH, required=True, help="The run folder.")
def import_episodes(format: str, path: Path, out: Path) -> None:
    """Bring in episodes that were played elsewhere."""
    tell(f"Imported {coopbench.import_episodes(format, path, out)} episodes into {out}.")
    deliver([coopbench.render(out, brief=True)])


@main.command()
@folders
@click.option(
    "--format",
    type=click.Choice(get_args(ExportFormat)),
    required=True,
    help="A row an episode, a row a reply, a line a seat, a row a study's participant, or files for Every Eval Ever.",
)
@output
@private
def export(folders: tuple[Path, ...], output: Path | None, **arguments: Any) -> None:
    """Write episodes for statistics or fine-tuning, a study's people, or results for Every Eval Ever."""
    lines = coopbench.export(*folders, **arguments)
    if arguments["format"] == "eee" and output:  # a folder
        for path in write_every_eval_ever(lines, output):
            tell(f"Wrote {path}.")
    else:
        deliver(lines, output)


@main.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--out", metavar="DIR", type=PATH, required=True, help="A new folder for the copy.")
def pack(folder: Path, out: Path) -> None:
    """Copy a run folder for publishing, in files that GitHub takes."""
    tell(f"Wrote {coopbench.pack(folder, out)}.")


@main.command()
@click.argument("game")
@click.option("--with", "partner", metavar="PLAYER", required=True, help="Your partner, or panel.")
@role
@seed
@settings
@out
def play(**arguments: Any) -> None:
    """Play one episode yourself, in the terminal."""
    conclude(resumable(lambda: coopbench.play_game(**arguments)))


@main.command()
@click.argument("game")
@click.option(
    "--with", "partners", metavar="WHO", multiple=True, help="panel or a PLAYER; repeat for several.  [default: panel]"
)
@click.option(
    "--seat", "seats", metavar="PLAYER", multiple=True, help="Seat one team instead; each `human` is a participant."
)
@role
@click.option("--episodes", metavar="N", default=1, help="Episodes a participant.")
@click.option(
    "--instances", type=int, metavar="N", help="Instances to spread participants over.  [default: the game's episodes]"
)
@seed
@settings
@click.option("--participants", metavar="N", default=200, help="Places. A leaver frees theirs.")
@click.option("--consent", metavar="FILE", type=PATH, help="A text that participants must accept.")
@click.option("--completion-code", metavar="CODE", help="Shown to participants when they finish.")
@click.option("--completion-url", metavar="URL", help="Where they are then sent back to.")
@click.option("--practice", is_flag=True, help="Begin with a game against a bot, which does not count.")
@click.option("--hide-partner", is_flag=True, help="Do not tell participants whom they play with.")
@click.option("--patience", metavar="SECONDS", default=180.0, help="How long anyone is kept waiting.")
@max_cost
@concurrency
@host
@click.option("--port", default=8400, help="0 takes a free one.")
@out
@private
def serve(**arguments: Any) -> None:
    """Run a study in the browser, until Ctrl-C. The same command resumes."""
    try:
        coopbench.serve(**arguments, ready=lambda link: deliver([f"{link}\n"]))
    except KeyboardInterrupt:
        tell("\nStopped. Every move is saved: the same command goes on with the same games and link.")


@main.command("openenv")
@click.argument("games", metavar="[GAME]...", nargs=-1)
@click.option(
    "--split", type=click.Choice(get_args(Split)), help="test ranks the clients.  [default: train; with --suite, test]"
)
@click.option("-p", "--player", "players", metavar="NAME", multiple=True, help="Admit only this name.  [default: any]")
@click.option("--with", "partners", metavar="WHO", multiple=True, help="panel, self or a PLAYER.  [default: panel]")
@panel_model
@role
@click.option("--episodes", type=int, metavar="N", help="How many instances to rank on.  [default: the game's own]")
@seed
@settings
@suite
@click.option("--patience", metavar="SECONDS", default=PATIENCE, help="How long a silent client keeps a game.")
@max_cost
@concurrency
@host
@click.option("--port", default=8000, help="0 takes a free one.")
@out
def serve_openenv(**arguments: Any) -> None:
    """Serve games to agents and trainers in any language, until Ctrl-C. The same command resumes."""
    try:
        coopbench.serve_openenv(**arguments, ready=lambda link: deliver([f"{link}\n"]))
    except KeyboardInterrupt:
        tell("\nStopped.")


@main.command()
@click.argument("game")
@click.option("-p", "--player", metavar="BOT", help="Whose play to write.  [default: bot/adaptive, or bot/routine]")
@click.option("--with", "partners", metavar="WHO", multiple=True, help="panel, self or a bot.  [default: panel]")
@role
@click.option("--episodes", metavar="N", default=200, help="How many instances.")
@seed
@settings
@output
def trajectories(output: Path | None, **arguments: Any) -> None:
    """Write a bot's games on the train split as chats, to fine-tune a model on."""
    deliver(coopbench.trajectories(**arguments), output)


@main.command("new-game")
@click.argument("name")
def new_game(name: str) -> None:
    """Write a package with a small game to start from."""
    folder = coopbench.new_game(name)
    deliver([f"Wrote {folder}. Next:\n  pip install -e ./{folder}\n  coopbench check {name}\n  coopbench run {name}\n"])


@main.command()
@click.argument("game")
@settings
@click.option("--record", is_flag=True, help="Write the golden transcript, if this version of the game has none.")
def check(game: str, settings: dict[str, str], record: bool) -> None:
    """Test that a game keeps its contract, and say what adapting is worth in it."""
    from ..checks.game import examine

    found, remark = examine(game, settings, record)
    lines = found or filter(None, [f"{game} passes every check.", remark])
    deliver(f"{coopbench.printable(line)}\n" for line in lines)
    sys.exit(1 if found else 0)
