"""Where agents meet Tidelamp: the hook and the MCP server."""
