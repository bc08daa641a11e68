"""The public functions, a file for each command. They wire the layers below together."""
