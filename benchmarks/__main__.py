"""Run the benchmarks named, or all of them, and print a Markdown table."""

import sys

from . import calls, local_model, scale, stepping

PARTS = {
    "calls": calls.cpu_a_call,
    "in-flight": calls.in_flight,
    "start": calls.start_up,
    "bots": scale.bots,
    "deal": stepping.moves_a_second,
    "scale": scale.growth,
    "hf": local_model.speed_up,
}

unknown = set(sys.argv[1:]) - PARTS.keys()
if unknown:
    sys.exit(f"unknown benchmark {unknown.pop()}; choose from {', '.join(PARTS)}")
print("| Measure | Result | Baseline | Ratio |\n|---|--:|--:|--:|")
for name in sys.argv[1:] or PARTS:
    for measure, result, baseline, unit in PARTS[name]():
        print(f"| {measure} | {result:,.2f} {unit} | {baseline:,.2f} {unit} | {result / baseline:.2f} |", flush=True)
