"""A stdio server on the official Python SDK, which speaks the era with no handshake."""

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("python")


@server.tool()
def era(ctx: Context) -> str:
    """The protocol version that this call came in."""
    return str(ctx.protocol_version)


server.run()
