"""What runs in processes of its own, to prepare a comparison and to judge it."""
