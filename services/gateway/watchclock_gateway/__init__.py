"""The gateway: holds sites' tunnels at a control room, for Caddy to send browsers down."""
