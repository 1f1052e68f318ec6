"""Makes each file call on each form of path, and prints what came of it.

usage: native.py calls FOLDER
       native.py opens FOLDER [LIBRARY]

"opens" has only what libpicket can do too, and with LIBRARY goes through it.
"""

import ctypes
import errno
import os
import shutil
import stat
import struct
import sys

HERE = -100
FOLLOW, UNKNOWN = 0x400, 0x40000000
OPENAT2 = 437
LINKS = {
    "lf": "f",
    "ld": "d",
    "lnew": "new",
    "lfs": "f/",
    "lnews": "new/",
    "loop": "loop",
}
NAMES = ["f", "d", "new", *LINKS]
PATHS = [name + end for name in NAMES for end in ("", "/", "/.", "/../g")] + [
    "",
    "../case/f",
    "d/e/..",
    "ld/new",
    "./d//new",
    "shut/../g",
    "shut/new",
    "x" * 256,
    "/proc/self/cwd/f",
    "/nowhere/new",
    "../../nofollow/link/file",
]
OPENS = [
    os.O_RDONLY,
    os.O_RDWR | os.O_TRUNC,
    os.O_NOFOLLOW,
    os.O_DIRECTORY,
    os.O_CREAT,
    os.O_WRONLY | os.O_CREAT,
    os.O_WRONLY | os.O_CREAT | os.O_EXCL,
    os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW,
    os.O_PATH | os.O_NONBLOCK,
]

libc = ctypes.CDLL(None, use_errno=True)


def closing(fd):
    return fd if fd == -1 else libc.close(fd)


def openat2(path, flags, mode, resolve):
    how = struct.pack("QQQ", flags, mode, resolve)
    size = ctypes.c_size_t(len(how))
    return closing(libc.syscall(OPENAT2, HERE, path, how, size))


def move(old, new, flags):
    return libc.renameat2(HERE, old, HERE, new, flags)


def opens(opener, remove):
    yield "remove", remove
    for flags in OPENS:
        yield f"open {flags:o}", lambda p: closing(opener(p, flags, 0o666))


def guarded_opens(file):
    lib = ctypes.CDLL(file, use_errno=True)
    lib.picket_load.restype = ctypes.c_void_p
    policy = ctypes.c_void_p(lib.picket_load(b"p.fence", None))

    def whole(path):
        return path and os.path.join(os.getcwdb(), path)

    return opens(
        lambda p, *rest: lib.picket_open(policy, whole(p), *rest, None),
        lambda p: lib.picket_delete(policy, whole(p), None),
    )


def calls():
    yield from opens(libc.open, libc.rmdir)
    for how in (0, 0, 2), (0, 0, 4), (0, 0o600, 0):
        yield f"openat2 {how}", lambda p: openat2(p, *how)
    yield "unlink", libc.unlink
    yield "mkdir", lambda p: libc.mkdir(p, 0o777)
    yield "mkfifo", lambda p: libc.mkfifo(p, 0o666)
    yield "symlink", lambda p: libc.symlink(b"a", p)
    yield "truncate", lambda p: libc.truncate(p, ctypes.c_long(1))
    yield "chmod", lambda p: libc.chmod(p, 0o700)
    yield "lchown", lambda p: libc.lchown(p, -1, -1)
    yield "utime", lambda p: libc.utime(p, None)
    yield "long attribute", lambda p: libc.removexattr(b"f", b"x" * 300)
    yield "link to", lambda p: libc.link(b"g", p)
    for how in 0, FOLLOW, UNKNOWN:
        yield f"link {how}", lambda p: libc.linkat(HERE, p, HERE, b"n", how)
    yield "unlinkat", lambda p: libc.unlinkat(HERE, p, UNKNOWN)
    yield "fchownat", lambda p: libc.fchownat(HERE, p, -1, -1, UNKNOWN)
    for flags in 0, 1, 2:
        for other in b"g", b"d/e":
            yield f"move {flags} to {other}", lambda p: move(p, other, flags)
            yield f"move {flags} {other} to", lambda p: move(other, p, flags)


def populate(folder):
    os.makedirs(f"{folder}/d/e")
    os.chdir(folder)
    os.mkdir("shut", 0o400)
    for name in "f", "g":
        with open(name, "w") as file:
            file.write(name * 3)
    for name, target in LINKS.items():
        os.symlink(target, name)


def listing(folder="."):
    for entry in sorted(os.scandir(folder), key=lambda e: e.name):
        st = entry.stat(follow_symlinks=False)
        is_folder = stat.S_ISDIR(st.st_mode)
        yield entry.path, st.st_mode, st.st_nlink, is_folder or st.st_size
        if is_folder and st.st_mode & stat.S_IXUSR:
            yield from listing(entry.path)


def main(which, top, library=None):
    cases = calls() if which == "calls" else opens(libc.open, libc.remove)
    if library:
        cases = guarded_opens(library)
    folder = os.path.abspath(f"{top}/case")
    os.umask(0o027)
    populate(folder)
    before = set(listing())
    for name, call in cases:
        for path in PATHS:
            failed = call(path.encode())
            result = errno.errorcode[ctypes.get_errno()] if failed else "done"
            changes = sorted(before ^ set(listing()))
            print(name, repr(path[:20]), result, changes)
            if changes:
                os.chdir("..")
                shutil.rmtree(folder)
                populate(folder)
    os.chdir("/")
    shutil.rmtree(os.path.dirname(folder))


main(*sys.argv[1:])
