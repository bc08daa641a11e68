"""Random games of our Hanabi beside OpenSpiel's. As a script, it plays so many for each number of players."""

import re
import sys
from collections import Counter
from random import Random

import pyspiel

import coopbench

REGISTRY = coopbench.Registry()
INITIALS = {"red": "R", "yellow": "Y", "green": "G", "white": "W", "blue": "B"}


def compare(players, games):
    """Asserts that the two agree at every turn, and counts the endings."""
    oracle, endings = pyspiel.load_game("hanabi", {"players": players}), Counter()
    settings = {"players": players, "keep_fireworks": False}
    bots = REGISTRY.games["hanabi"].bots
    for number, episode in enumerate(coopbench.deal("hanabi", games, settings=settings)):
        # Wholly random play loses its lives at once, so most games mix in some skill, and reach the other endings.
        rng, skill = Random(number), (0, 0.9, 0.97, 1)[number % 4]
        state = oracle.new_initial_state()
        deck, first = deck_of(episode, number, settings)
        draw(state, deck)
        while not episode.done:
            (request,) = episode.pending
            view = request.view
            assert not state.is_terminal()
            assert (view.seat - first) % players == state.current_player()
            assert (view.tokens, view.lives, view.deck, fireworks(view)) == position(state)
            actions = {spoken(state.action_to_string(each), view): each for each in state.legal_actions()}
            assert set(view.moves) == set(actions)
            move = bots["anchor-b" if rng.random() < skill else "random"](view, rng)
            episode.submit(request.seat, move)
            state.apply_action(actions[move])
            draw(state, deck)
        assert state.is_terminal()
        assert round(25 * episode.outcome.score) == sum(state.returns()) / players
        assert episode.outcome.fireworks == sum(position(state)[3].values())
        assert 3 - sum(seat.misplays for seat in episode.outcome.seats) == position(state)[1]
        endings[episode.outcome.ending] += 1
    return endings


def deck_of(episode, number, settings):
    """Our deck in OpenSpiel's order of dealing, which starts with whoever moves first; and that seat."""
    (twin,) = coopbench.deal("hanabi", [number], settings=settings, registry=REGISTRY)
    while not twin.done:
        twin.submit(twin.pending[0].seat, "")
    deal, players = twin.record().instance, settings["players"]
    cards = [f"{INITIALS[colour]}{rank}" for colour, rank in deal["deck"]]
    size = len(episode.pending[0].view.told[0])
    start, end = size * deal["first"], size * players
    return iter(cards[start:end] + cards[:start] + cards[end:]), deal["first"]


def draw(state, deck):
    while state.is_chance_node():
        wanted = f"(Deal {next(deck)})"
        state.apply_action(next(each for each in state.legal_actions() if state.action_to_string(each) == wanted))


def fireworks(view):
    return dict(zip("RYGBW", view.fireworks, strict=True))


def position(state):
    text = str(state)
    tokens, lives, deck = (
        int(re.search(rf"{label}: (\d+)", text)[1]) for label in ("Info tokens", "Life tokens", "Deck size")
    )
    piles = re.search("Fireworks: (.*)", text)[1].split()
    return tokens, lives, deck, {pile[0]: int(pile[1]) for pile in piles}


def spoken(action, view):
    """One of OpenSpiel's moves in our words."""
    kind, *rest = action.strip("()").split()
    if kind != "Reveal":
        return f"{kind.lower()} {int(rest[0]) + 1}"
    seat = (view.seat + int(rest[1])) % len(view.hands)
    colours = {initial: colour for colour, initial in INITIALS.items()}
    return f"hint P{seat + 1} {colours.get(rest[3], rest[3])}"


if __name__ == "__main__":
    for players in range(2, 6):
        print(players, dict(compare(players, int(sys.argv[1]))))
