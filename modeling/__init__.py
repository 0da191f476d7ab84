"""Arrays in, arrays out, seeded. Nothing here knows Django."""
