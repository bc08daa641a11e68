"""From run folders to boards: scores, intervals, ranks and the games' own analyses."""
