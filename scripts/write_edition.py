"""Write suites/standard.json: a hash of each instance of `standard`, and the references' scores.

Run it only for a new edition. A test holds the code to this file.
"""

import json
from typing import Any

from coopbench import Registry
from coopbench.engine.bots import EDITION, partner_on, play_reference
from coopbench.engine.dealer import Dealer
from coopbench.files import shipped
from coopbench.format.identity import bot_identity
from coopbench.frozen import digest
from coopbench.plan.planner import Planner
from coopbench.plan.players import Connector
from coopbench.plan.suites import edition_of, suite_orders

SPARE = 200
"""Every game has at least so many instances here, for runs that are longer than the suite."""


def instance_hash(dealer: Dealer, index: int) -> str:
    """Of a deal and of the partner that is drawn for it."""
    partner = dealer.drawn_partner(index, [bot_identity(partner_on(dealer.game, index))])
    return digest([dealer.instance(index).model_dump(mode="json"), partner and partner.model_dump()])


def main() -> None:
    """It plays every reference on every instance, which takes a few minutes."""
    connector, protocols = Connector(Registry()), dict[str, Any]()
    planner, edition = Planner(connector, None, ()), edition_of("standard", None, connector)
    assert edition is not None
    for order in suite_orders("standard", {}):
        (dealer,) = planner.add_dealers(order)
        contest, _ = planner.add_contest(dealer, order)
        instances = range(max(SPARE, edition.instances[contest.protocol]))
        names = [f"bot/{name}" for name in dealer.game.all_references]
        protocols[contest.protocol] = {
            "game": dealer.protocol.versioned,
            "seats_in_turn": contest.seats_in_turn,
            "instances": [instance_hash(dealer, index) for index in instances],
            "references": {name: [play_reference(dealer, contest, name, each) for each in instances] for name in names},
        }
    (shipped("suites") / EDITION).write_text(json.dumps({"title": edition.title, "protocols": protocols}) + "\n")


if __name__ == "__main__":
    main()
