"""Installing the hooks in an agent or a repository, and taking them out again."""
