"""Where the arm is, and how it gets somewhere."""
