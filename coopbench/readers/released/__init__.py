"""The readers of the first release, frozen with their faults.

They decide the scores of every game that uses them, yet are part of no protocol. So a change here would alter
stored scores under unchanged ids. A corpus pins what they do; a better reader takes a new name.
"""

from .moves import read_choices, read_number, read_word, read_word_and_number
from .search import split_reasoning

__all__ = ["read_choices", "read_number", "read_word", "read_word_and_number", "split_reasoning"]
