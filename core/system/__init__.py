"""What Tidelamp asks of the operating system: folders, files, locks, mounts, processes and buses."""
