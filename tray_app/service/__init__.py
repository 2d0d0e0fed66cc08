"""The running tray: its loop, the work that clicks and alerts start, and how other processes reach it."""
