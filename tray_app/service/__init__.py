"""The running tray: its loop, what clicks and decisions set off, and how other processes reach it."""
