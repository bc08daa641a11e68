"""What each column means, for a reader who has seen nothing else."""

from collections.abc import Mapping

from ..format.identity import Protocol
from ..format.record import Mark

MARK_NAMES: dict[Mark, str] = {
    "format": "bad form",
    "rule": "broken rules",
    "blunder": "blunders",
    "misread": "misreading its partner",
    "unclear": "unclear hints",
}
MARK_MEANINGS: dict[Mark, str] = {
    "format": "no move could be read",
    "rule": "the rules forbid the move",
    "blunder": "bad by what the player could see, whoever the partner is",
    "misread": "the player took its partner to mean something else",
    "unclear": "the partner took the player to mean something else",
}
MEANINGS = {
    **{mark.capitalize(): meaning for mark, meaning in MARK_MEANINGS.items()},
    "Rank": "one more than the number of players shown to be better, and never worse than a rank below it",
    "Score": "from 0 to 1, the mean over partners and roles",
    "95% interval": "where the true value is likely to be",
    "Self": "the score with a copy of itself",
    "Gap": "Self less Score: what it loses by playing with strangers",
    "Told": "the score when its prompts describe its partner's habits. Told less Score is the cost of not knowing them",
    "Episodes": "finished, of those planned",
    "Forfeits": "episodes in which it ran out of tries at a legal move",
    "Cost": "US dollars for its replies",
    "Partners' forfeits": "episodes that a partner forfeited, which cost the player its score too",
    "Partners' cost": "US dollars for the replies of its partners that have no row here",
    "Model": "what a player that was given another name really is",
    "Unreadable": "replies that held no legal move",
    "Cut off": "replies that hit the token limit",
    "Replies": "all that it gave, second tries included",
    "Tokens in": "all that it was sent",
    "Tokens out": "all that it wrote, reasoning included",
    "Cached": "the input tokens that were read from a cache",
    "Reasoning": "the output tokens that were spent on hidden reasoning",
    "Latency (s)": "the mean time of a reply",
    "Answered by": "the model's name, as its provider gave it",
    "Part": "one of the cases into which the game splits its metrics",
    "Difference": "the first player's score less the second's, on the same instances and partners",
    "Separated": "whether the difference holds, allowing for the number of pairs compared",
    "More episodes": "how many more instances should separate the two, if the difference is what it seems",
}


def meanings(terms: Protocol, metrics: Mapping[str, str]) -> dict[str, str]:
    """By column, those of every board and those of one game's roles. `metrics` are its metrics' summaries."""
    roles = {f"as {role}": "the score in that role" for role in terms.roles}
    return {name: summary for name, summary in metrics.items() if summary} | roles | MEANINGS
