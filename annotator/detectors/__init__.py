"""Training, active rounds and evaluation."""
