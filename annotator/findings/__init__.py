"""What the labels say: timelines, rates, transitions and the report."""
