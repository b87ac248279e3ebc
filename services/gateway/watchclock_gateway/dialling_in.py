"""All that a site may ask of the gateway. asyncssh refuses the rest: a shell, and any other forwarding."""

import asyncssh

from .switchboard import Line, Switchboard


class Caller(asyncssh.SSHServer):
    """One SSH connection. Its password is a site's token, which alone says whose it is."""

    def __init__(self, switchboard: Switchboard) -> None:
        self._switchboard = switchboard
        self._line: Line | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn

    def password_auth_supported(self) -> bool:
        return True

    def validate_password(self, username: str, password: str) -> bool:
        self._line = self._switchboard.sign_in(password, self._connection)
        return self._line is not None

    async def unix_server_requested(self, listen_path: str) -> asyncssh.SSHListener | bool:
        """Gives the site its own socket, whichever it asks for."""
        if self._line is None or self._line.socket_name is not None:
            return False
        await self._switchboard.connect(self._line, listen_path)
        return asyncssh.SSHListener()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._line:
            self._switchboard.hang_up(self._line)
