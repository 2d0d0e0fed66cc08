"""Reminders: cron schedules, one file each."""
