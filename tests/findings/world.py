"""What the walk over all routes needs of this subject. Findings hold no text of their own."""

FOR_CODERS, FOR_VIEWERS = (), ("findings",)


def furnish(world, lead, markup):
    pass
