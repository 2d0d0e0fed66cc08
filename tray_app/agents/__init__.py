"""Meeting agents in their own tools: hooks, the status line, connecting, and the MCP server."""
