"""Runs a program on a terminal, and types at it."""

import os
import pty


class Terminal:
    def __init__(self, *argv):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            os.execvp(argv[0], argv)
        self.unread = b""

    def type(self, text):
        os.write(self.fd, text.encode())

    def expect(self, text):
        """Returns what came before the text."""
        while text.encode() not in self.unread:
            data = os.read(self.fd, 4096)
            os.write(2, data)
            self.unread += data
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def status(self):
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
