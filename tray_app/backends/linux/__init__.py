"""The Linux tray. It is a StatusNotifierItem on the session bus, or else an XEmbed icon."""
