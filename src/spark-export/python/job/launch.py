"""Runs program.py on Spark, with its files where the arguments say. README.md describes them."""

import argparse
import builtins
import os
import runpy
import sys
import tempfile
import traceback

from kindling_job import displays, local_files, own_modules, session, spark_files
from kindling_job.locations import Locations
from kindling_job.settings import SETTINGS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--out", metavar="FOLDER", required=True)
    parser.add_argument("--inputs", metavar="FOLDER", default=".")
    parser.add_argument("--samples", metavar="FOLDER")
    parser.add_argument("--input", metavar=("NAME", "LOCATION"), nargs=2, action="append", default=[])
    parser.add_argument("--script", metavar="NAME", default="program.py")
    parser.add_argument("--arg", action="append", default=[])
    return parser.parse_args()


def run_program(arguments: list[str]) -> None:
    if SETTINGS["usesSession"]:
        spark = session.start()
        builtins.__dict__.update(spark=spark, sc=spark.sparkContext)
    sys.argv[1:] = arguments
    try:
        runpy.run_module("program", run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if ending.code:
            raise


def print_failure(error: Exception) -> None:
    """Prints the traceback without the launcher's frames."""
    report = traceback.TracebackException.from_exception(error)
    own = (__file__, os.path.dirname(session.__file__), "<frozen runpy>", runpy.__file__)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(own)]
    sys.stdout.flush()
    sys.stderr.writelines(report.format())


def main() -> None:
    arguments = parse_arguments()
    first_folder = os.getcwd()
    # The program works in an empty folder, so that whatever it writes or removes there harms nothing.
    with tempfile.TemporaryDirectory(prefix="kindling-job-") as root:
        locations = Locations(root, arguments.out, arguments.inputs, arguments.samples, dict(arguments.input))
        session.prepare(locations)
        displays.silence()
        spark_files.redirect(locations)
        own_modules.place_beside(os.path.normpath(os.path.join(locations.work, arguments.script)))
        os.makedirs(locations.work, exist_ok=True)
        os.chdir(locations.work)
        try:
            with local_files.redirected(locations):
                locations.check_free(SETTINGS["newOutputs"])
                run_program(arguments.arg)
        finally:
            os.chdir(first_folder)
            locations.publish(locations.local_outputs())
    locations.check_inputs_were_read()


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        print_failure(error)
        sys.exit(1)
