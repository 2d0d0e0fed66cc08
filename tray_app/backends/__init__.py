"""The tray backends. Each shows a `View` on one system, and reports clicks."""
