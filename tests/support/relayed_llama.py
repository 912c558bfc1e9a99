"""A stand-in for llama-server that passes each connection on to a ScriptedServer, whose port is its first argument."""

import socket
import sys
import threading
from contextlib import suppress


def copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def relay(client, port):
    with client, suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
        threading.Thread(target=copy, args=[client, server], daemon=True).start()
        copy(server, client)


if __name__ == "__main__":
    if "--model" in sys.argv:
        listener = socket.create_server(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])))
        while True:
            threading.Thread(target=relay, args=[listener.accept()[0], int(sys.argv[1])], daemon=True).start()
    print("version: scripted")
