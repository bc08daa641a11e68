"""The other process of the replay check. It reads a dealer and records from its parent."""

import pickle
import sys

from ..format.record import Record
from ..records.replay import mismatch
from . import sample

if __name__ == "__main__":
    dealer, lines = pickle.load(sys.stdin.buffer)
    records = [Record.model_validate_json(line) for line in lines]
    for record, (again, _) in zip(records, sample.to_replay(dealer), strict=True):
        fault = mismatch(dealer, record)
        if fault:
            sys.exit(f"an episode differs: {fault}")
        if again.checksum != record.checksum:
            sys.exit(f"{' or '.join(dict.fromkeys(record.players))} plays other moves")
