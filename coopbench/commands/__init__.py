"""The public functions, which wire the layers below together."""
