"""What was I doing: the notes, commits and agents' hours of every project."""
