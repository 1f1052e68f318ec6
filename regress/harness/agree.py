"""usage: agree.py make SEED | expect LIBRARY | try

Compares libpicket's verdicts with what picket exec enforces. "make" writes a
random policy and a tree. For a fixed series of operations, "expect" then
prints what the library says, and "try" what the kernel did.
"""

import ctypes
import itertools
import os
import random
import sys

FOLDERS = ["t/" + "/".join(p) for n in (1, 2)
           for p in itertools.product("ab", repeat=n)]
FILES = [f"{d}/{name}" for d in ["t"] + FOLDERS for name in ("f.c", "g")]
NEW = [f"{d}/new.c" for d in ["t"] + FOLDERS]
READ, WRITE, DELETE, COMMAND = range(4)
ALLOW = 2


class Request(ctypes.Structure):
    _fields_ = [("action", ctypes.c_int), ("target", ctypes.c_char_p),
                ("folder", ctypes.c_char_p), ("argv", ctypes.c_void_p),
                ("port", ctypes.c_uint)]


def run(path):
    os.waitpid(os.posix_spawn(path, [path], {}), 0)


STEPS = [(READ, FILES, lambda p: open(p).close()),
         (READ, FOLDERS, os.listdir),
         (COMMAND, FILES, run),
         (WRITE, FILES, lambda p: open(p, "a").close()),
         (WRITE, FILES, lambda p: os.chmod(p, 0o700)),
         (WRITE, NEW, lambda p: open(p, "x").close()),
         (WRITE, [d + "/dir" for d in FOLDERS], os.mkdir),
         (DELETE, FILES, os.unlink)]


def pattern(plain):
    if plain:
        return random.choice([d + "/**" for d in ["t"] + FOLDERS] + FILES[:4])
    middle = random.choices(["a", "b", "*", "**"], k=random.randrange(3))
    last = random.choice(["**", "**", "*", "*.c", "g", "new.c"])
    return "/".join(["t", *middle, last])


def make(seed):
    """Every third policy has only rules that Landlock can express."""
    random.seed(seed)
    plain = seed % 3 == 0
    effects = ["allow"] if plain else ["allow"] * 4 + ["deny", "ask"]

    def rules(subject):
        return "".join(f"{random.choice(effects)} {subject} {pattern(plain)}\n"
                       for _ in range(random.randint(1, 4)))

    for folder in FOLDERS:
        os.makedirs(folder)
    for path in FILES:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o755), "w") as f:
            f.write("#!/bin/true\n")
    with open("p.fence", "w") as f:
        f.write(f"[filesystem]\nallow read @system, {__file__}\n" +
                rules("read") + rules("write") + rules("delete") +
                "[process]\nallow command @system\nallow scope .\n" +
                rules("command"))


def expect(library):
    lib = ctypes.CDLL(library)
    lib.picket_load.restype = ctypes.c_void_p
    policy = ctypes.c_void_p(lib.picket_load(b"p.fence", None))

    def allows(action, path):
        request = Request(action, path.encode(), b".")
        return lib.picket_check(policy, ctypes.byref(request), None) == ALLOW

    for action, paths, _ in STEPS:
        for path in paths:
            # The kernel runs only what may also be read.
            print(action, path, allows(action, path) and
                  (action != COMMAND or allows(READ, path)))


def attempt():
    for action, paths, operation in STEPS:
        for path in paths:
            try:
                operation(path)
                print(action, path, True)
            except PermissionError:
                print(action, path, False)


if sys.argv[1] == "make":
    make(int(sys.argv[2]))
elif sys.argv[1] == "expect":
    expect(sys.argv[2])
else:
    attempt()
