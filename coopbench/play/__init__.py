"""From a plan to finished episodes: the stepper, the runner, and the calls to players."""
