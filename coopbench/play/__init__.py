"""From what a user asks for to finished episodes: the plan, the stepper and the runner."""
