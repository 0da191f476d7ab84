"""CodeAloud's Django project: one package per subject."""
