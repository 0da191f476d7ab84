"""What the walk over all routes needs of this subject."""

FOR_CODERS, FOR_VIEWERS = (), ()


def furnish(world, lead, markup):
    pass
