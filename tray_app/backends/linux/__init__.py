"""The Linux tray: a StatusNotifierItem on the session bus, or else an XEmbed icon."""
