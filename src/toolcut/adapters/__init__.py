"""Hand a Toolset to a host: MCP, a provider's API or an agent framework."""
