"""What plugin authors import. It depends on nothing else in coopbench."""
