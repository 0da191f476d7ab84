"""Running the web server and the workers."""
