"""What runs within the user's program. None of it imports NumPy before the program does."""
