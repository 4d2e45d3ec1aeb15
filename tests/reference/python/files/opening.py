"""Python's own functions for files. It asserts what CPython does on Linux, and runs there too."""

import csv
import errno
import glob
import gzip
import os
import shutil
import sqlite3
import tempfile
import zipfile
from pathlib import Path


def code_of(action):
    try:
        action()
    except OSError as error:
        return errno.errorcode[error.errno]


os.makedirs("work/a/b")
assert os.path.isdir("work/a/b") and os.listdir("work/a/b") == []
with open("work/a/é.txt", "w", encoding="utf-8") as file:
    file.write("one\ntwö\n")
with open("work/a/é.txt", "a", encoding="utf-8") as file:
    file.write("three\n")
assert Path("work/a/b/../é.txt").read_text("utf-8").split() == ["one", "twö", "three"]
assert os.stat(os.path.abspath("work/a/é.txt")).st_size == 15

with open("work/bytes", "w+b") as file:
    file.write(b"0123456789")
    file.seek(2)
    file.write(b"xy")
    file.seek(12)
    file.write(b"z")
    file.seek(-3, os.SEEK_END)
    assert file.read() == b"\0\0z"
    file.truncate(5)
assert Path("work/bytes").read_bytes() == b"01xy4"

large = bytes(range(251)) * 40_000
Path("work/large").write_bytes(large)
assert Path("work/large").read_bytes() == large
with open("work/large", "rb") as file:
    file.seek(9_000_001)
    assert file.read(3) == large[9_000_001:9_000_004]
os.remove("work/large")

assert code_of(lambda: open("work/none")) == "ENOENT"
assert code_of(lambda: open("work/none/file", "w")) == "ENOENT"
assert code_of(lambda: open("work/bytes", "x")) == "EEXIST"
assert code_of(lambda: open("work/a")) == "EISDIR"
assert code_of(lambda: os.mkdir("work/a")) == "EEXIST"
assert code_of(lambda: os.rmdir("work/a")) == "ENOTEMPTY"
assert code_of(lambda: os.listdir("work/bytes")) == "ENOTDIR"

with gzip.open("work/rows.csv.gz", "wt", newline="") as file:
    csv.writer(file).writerows([["a", "b,c"], [1, 2]])
with zipfile.ZipFile("work/all.zip", "w") as archive:
    archive.write("work/rows.csv.gz", "inner/rows.csv.gz")
with zipfile.ZipFile("work/all.zip") as archive:
    archive.extractall("work")
with gzip.open("work/inner/rows.csv.gz", "rt", newline="") as file:
    assert list(csv.reader(file)) == [["a", "b,c"], ["1", "2"]]
assert sorted(glob.glob("work/**/*.gz", recursive=True)) == ["work/inner/rows.csv.gz", "work/rows.csv.gz"]

with open("work/before", "w") as file:
    os.rename("work/before", "work/a/b/after")
    os.rename("work/a", "work/moved")
    file.write("followed")
assert Path("work/moved/b/after").read_text() == "followed" and not os.path.exists("work/a")
with open("work/bytes", "rb") as file:
    os.replace("work/moved/b/after", "work/bytes")
    assert file.read() == b"01xy4"
shutil.copy("work/bytes", "work/moved")
assert sorted(os.listdir("work/moved")) == ["b", "bytes", "é.txt"]

with tempfile.TemporaryFile("w+") as file:
    file.write("nameless")
    file.seek(0)
    assert file.read() == "nameless"
with tempfile.TemporaryDirectory() as folder:
    database = sqlite3.connect(f"{folder}/rows.db")
    database.executescript("CREATE TABLE t (a); INSERT INTO t VALUES (1), (2)")
    database.close()
    assert sqlite3.connect(f"{folder}/rows.db").execute("SELECT sum(a) FROM t").fetchone() == (3,)
assert not os.path.exists(folder)

os.chdir("work")
assert Path("bytes").read_text() == "followed"
os.chdir("..")
shutil.rmtree("work")
assert not os.path.exists("work")
print("as CPython")
