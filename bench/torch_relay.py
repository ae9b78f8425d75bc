"""Usage: torch_relay.py FILE SCRIPT ARGUMENT...

Passes convexp's requests on to the real PyTorch worker. Before each visit it has SCRIPT run one
loop, and appends what that prints to FILE.
"""

import socket
import subprocess
import sys


def main() -> None:
    ours, theirs = socket.socketpair()
    start = f"exec convexp-worker-torch 3<&{theirs.fileno()}"
    subprocess.Popen(["bash", "-c", start], pass_fds=[theirs.fileno()])
    bare = subprocess.Popen(
        [sys.executable, *sys.argv[2:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    )
    assert bare.stdin and bare.stdout
    supervisor = socket.socket(fileno=3)
    replies = ours.makefile("rb")
    with open(sys.argv[1], "ab", buffering=0) as medians:
        for request in supervisor.makefile("rb"):
            if b'"request":"visit"' in request:
                bare.stdin.write(b"\n")
                medians.write(bare.stdout.readline())
            ours.sendall(request)
            supervisor.sendall(replies.readline())


main()
