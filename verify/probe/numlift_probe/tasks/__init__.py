"""What numlift asks of the RUN's interpreter between runs, since only its libraries can answer."""
