"""What launch.py needs, to run a program from Kindling as it is written."""
